import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Analyse } from './language';
import * as vdbench from './vdbenchLanguage';

export interface Language {
  load(): Promise<{ readonly analyse: Analyse }>;
  /** A text without this includes nothing. */
  readonly include: RegExp;
}

export const VDBENCH: Language = { load: () => Promise.resolve(vdbench), include: /include=/ };
const MOLPRO: Language = { load: () => import('./molproLanguage'), include: /include/i };

/** Every open document is taken for a profile, unless its editor says that it is Molpro's. */
export function languageOf({ languageId }: TextDocument): Language {
  return languageId === 'molpro' ? MOLPRO : VDBENCH;
}
