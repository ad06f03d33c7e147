import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { trimmed } from '#common/plan/vdbenchText';
import { splitLines, type SourceFile } from '#common/source';
import type { ProfileLine } from '../syntax/line';
import type { Profile } from './profile';

interface PdmDirective {
  readonly line: ProfileLine;
  readonly word: string;
  readonly argument: string;
}

/** The `*pdm` comment lines that Vdbench obeys: those of the profile itself, since 5.04.07. */
export function pdmDirectives({ root, text, environment }: Profile): PdmDirective[] {
  if (environment.version !== LATEST_VERSION) return [];
  // Vdbench looks for them in a pass of its own, which does not stop at `eof`.
  const lines =
    text.ends.length > 0 && root.text.includes('*pdm') ? allLines(root) : text.directives;
  return lines.flatMap((line) => {
    const content = trimmed(line.text);
    if (line.file !== root.path || !content.startsWith('*pdm')) return [];
    const [word = '', argument] = content.slice('*pdm '.length).trim().split(/ +/);
    const isIgnored = argument === undefined && content !== '*pdm';
    return isIgnored ? [] : [{ line, word, argument: argument ?? '' }];
  });
}

function allLines({ path, text }: SourceFile): ProfileLine[] {
  return splitLines(text).map((line, index) => ({
    file: path,
    number: index + 1,
    text: line,
    origin: undefined,
  }));
}
