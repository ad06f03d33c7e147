import type { Finding } from '#common/finding';
import type { SourceFile } from '#common/source';
import * as molpro from '#server/languages/molpro';
import type { Language, Planning } from '#common/plan';
import * as vdbench from '#server/languages/vdbench';

/** A file that has been analysed, in whichever language. */
export interface Read {
  findings(disabled: readonly string[]): Finding[];
  planning(): Planning;
}

/** Each language takes the options that mean something to it. */
type Reader = (source: SourceFile, options: vdbench.Options) => Read;

export const READERS: Readonly<Record<Language, Reader>> = {
  vdbench: readerOf(vdbench),
  molpro: readerOf(molpro),
};

export function languageByName(path: string): Language | undefined {
  if (vdbench.hasVdbenchName(path)) return 'vdbench';
  return molpro.hasMolproName(path) ? 'molpro' : undefined;
}

export function languageOf(text: string): Language | undefined {
  if (vdbench.looksLikeProfile(text)) return 'vdbench';
  return molpro.looksLikeMolpro(text) ? 'molpro' : undefined;
}

function readerOf<Analysis>(language: {
  analyse(source: SourceFile, options: vdbench.Options): Analysis;
  findingsIn(analysis: Analysis, file: string, disabled: readonly string[]): Finding[];
  planOf(analysis: Analysis): Planning;
}): Reader {
  return (source, options) => {
    const analysis = language.analyse(source, options);
    return {
      findings: (disabled) => language.findingsIn(analysis, source.path, disabled),
      planning: () => language.planOf(analysis),
    };
  };
}
