// Tells a file's language without a parser, since the editor asks this of every text file.
import type { Language } from '../plan/plan';
import { looksLikeJobFile } from './fio';
import { IO_TEST_STARTER, looksLikeMolpro } from './molpro';
import { looksLikeProfile } from './vdbench';

interface FileType {
  /** The file name extensions that no other program uses, in lower case. */
  readonly extensions: readonly string[];
  readonly matches: (sample: string) => boolean;
  /** What the editor offers to write into an empty file, which has no content to detect. */
  readonly starter?: { readonly title: string; readonly glob: string; readonly snippet: string };
}

/** A text is tested against these in order. */
export const FILE_TYPES: Readonly<Record<Language, FileType>> = {
  vdbench: { extensions: ['.vdb', '.vdbench'], matches: looksLikeProfile },
  molpro: { extensions: ['.molpro'], matches: looksLikeMolpro, starter: IO_TEST_STARTER },
  fio: { extensions: ['.fio'], matches: looksLikeJobFile },
};

export const LANGUAGE_IDS: readonly Language[] = Object.keys(FILE_TYPES).filter(isLanguage);

/** How much of a file's start is looked at. */
export const SAMPLE_LENGTH = 65_536;

export function isLanguage(name: string): name is Language {
  return Object.hasOwn(FILE_TYPES, name);
}

export function detectByName(path: string): Language | undefined {
  const isExtension = (extension: string): boolean => path.toLowerCase().endsWith(extension);
  return LANGUAGE_IDS.find((language) => FILE_TYPES[language].extensions.some(isExtension));
}

export function detectByText(text: string): Language | undefined {
  const sample = text.slice(0, SAMPLE_LENGTH);
  return LANGUAGE_IDS.find((language) => FILE_TYPES[language].matches(sample));
}
