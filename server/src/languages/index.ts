// The registry of languages. Each is a bundle of its own, loaded with its first document.
import { FILE_TYPES } from '#common/languages';
import type { Language, Plan } from '#common/plan/plan';
import type { Files } from '#common/source';
import type { ServerAdapter } from './shared/adapter';

const ADAPTERS: Readonly<Record<Language, () => Promise<{ adapter: ServerAdapter }>>> = {
  vdbench: () => import('./vdbench'),
  molpro: () => import('./molpro'),
  fio: () => import('./fio'),
};

/** For a document whose editor names no language that is known here. */
export const DEFAULT_LANGUAGE: Language = 'vdbench';

const NO_FILES: Files = {
  read: () => ({ cause: 'missing', reason: 'does not exist' }),
  exists: () => false,
  list: () => [],
};

export async function loadLanguage(language: Language): Promise<ServerAdapter> {
  return (await ADAPTERS[language]()).adapter;
}

/** Plans a profile from an imported output. No file that it names is read. */
export async function planOfText(
  text: string,
  language: Language = DEFAULT_LANGUAGE,
): Promise<Plan | undefined> {
  const adapter = await loadLanguage(language);
  const path = `profile${FILE_TYPES[language].extensions[0]}`;
  const analysis = adapter.createAnalyser()({ path, text, encoding: 'utf-8' }, { files: NO_FILES });
  return adapter.buildPlan(analysis).plan;
}
