// Markdown on the `!io_test` settings, for hovers and completions.
import { grouped, listed, markdownText, sizeText } from '#common/words';
import { SETTING_KEYS, SETTINGS, type IoSettings, type SettingKey } from '../words/settings';

const FOR_MOLPRO = SETTING_KEYS.filter((key) => SETTINGS[key].appliesToMolpro);
const ONLY = `With Molpro, only ${listed(FOR_MOLPRO.map((key) => `\`${key}\``))} apply.`;

export const MARKER_DOC = `Settings for the next \`iotest\` card. BenchLens reads them, and to Molpro they are a comment. ${ONLY} The others are for the built-in engine.`;

export function settingDoc(key: SettingKey): string {
  const { doc, initial, appliesToMolpro } = SETTINGS[key];
  const engines = appliesToMolpro ? 'Applies to both engines.' : 'For the built-in engine.';
  return `${doc} The default is \`${initial}\`.\n\n${engines} ${ONLY}`;
}

export function settingsTable(settings: IoSettings): string {
  const rows = SETTING_KEYS.map((key) => `| ${key} | ${valueText(key, settings)} |`);
  return ['| Setting | Value |', '| --- | --- |', ...rows].join('\n');
}

export function ioTestDoc(settings: IoSettings): string {
  return `${settingsTable(settings)}\n\nThese come from \`!io_test\` comments. ${ONLY}`;
}

export function valueText(key: SettingKey, settings: IoSettings): string {
  if (key === 'length' || key === 'transfer') return sizeText(settings[key]);
  if (key === 'seeks' || key === 'jobs') return grouped(settings[key]);
  if (key === 'cache') return settings.cache ? 'yes' : 'no';
  return settings.scratch === '.' ? "the input's folder" : markdownText(settings.scratch);
}
