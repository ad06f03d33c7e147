// The settings of an `!io_test` comment. They are BenchLens's own: Molpro never sees them.
import type { IoTest } from '#common/plan/molpro';
import { grouped, listed, markdownText, sizeText } from '#common/words';

export type IoSettings = Omit<IoTest, 'test'>;
export type SettingKey = keyof IoSettings;

interface IoSettingSpec<Value> {
  readonly doc: string;
  /** The first is the default. */
  readonly examples: readonly string[];
  /** Completes the sentence "It takes …". */
  readonly takes: string;
  readonly appliesToMolpro: boolean;
  read(text: string): Value | undefined;
}

export const DIRECT_BLOCK_BYTES = 4096;

export const DEFAULTS: IoSettings = {
  length: 200 * 1024 ** 2,
  transfer: 512 * 1024,
  seeks: 10_000,
  jobs: 1,
  scratch: '.',
  cache: false,
};

export const SETTINGS: { readonly [Key in SettingKey]: IoSettingSpec<IoSettings[Key]> } = {
  length: {
    doc: 'The amount of data that each job writes and reads, rounded down to whole transfers.',
    examples: ['200m', '1g', '10g'],
    takes: 'a size such as 200m or 10g, with k, m, g or t for powers of 1024',
    appliesToMolpro: false,
    read: (text) => within(size(text), Number.MAX_SAFE_INTEGER),
  },
  transfer: {
    doc: 'The size of each read or write. It must be a multiple of 4k, unless `cache=yes` is set.',
    examples: ['512k', '64k', '1m', '4m'],
    takes: 'a size such as 512k, of at most 64m',
    appliesToMolpro: false,
    read: (text) => within(size(text), 64 * 1024 ** 2),
  },
  seeks: {
    doc: 'The number of random seeks in the SL test. Each seek is followed by one read of 4 KiB.',
    examples: ['10000', '1000', '100000'],
    takes: 'a whole number of at least 1',
    appliesToMolpro: false,
    read: (text) => within(whole(text), Number.MAX_SAFE_INTEGER),
  },
  jobs: {
    doc: 'How many jobs use the scratch disk at the same time.',
    examples: ['1', '2', '4'],
    takes: 'a whole number from 1 to 64',
    appliesToMolpro: true,
    read: (text) => within(whole(text), 64),
  },
  scratch: {
    doc: "The directory under test, which Molpro gets as `-d`. `.` is the input's folder. It may contain a variable, such as `$disk`. A variable without a value, such as `$TMPDIR`, is taken from the run's environment.",
    examples: ['.', '/scratch'],
    takes: 'a directory, in double quotes if it contains a space or a comma',
    appliesToMolpro: true,
    read: (text) => /^"([^"]+)"$/.exec(text)?.[1] ?? /^[^"'][^"]*$/.exec(text)?.[0],
  },
  cache: {
    doc: '`yes` uses the page cache, and `no` bypasses it.',
    examples: ['no', 'yes'],
    takes: 'yes or no',
    appliesToMolpro: false,
    read: (text) => (/^(yes|no)$/i.test(text) ? /^y/i.test(text) : undefined),
  },
};

export const SETTING_KEYS = Object.keys(SETTINGS).filter(isSettingKey);

const FOR_MOLPRO = SETTING_KEYS.filter((key) => SETTINGS[key].appliesToMolpro);
const ONLY = `With Molpro, only ${listed(FOR_MOLPRO.map((key) => `\`${key}\``))} apply.`;

export const MARKER_DOC = `Settings for the next \`iotest\` card. BenchLens reads them, and Molpro ignores them as a comment. ${ONLY} The others are for the built-in engine and fio.`;

export function isSettingKey(word: string): word is SettingKey {
  return Object.hasOwn(SETTINGS, word);
}

export function settingDoc(key: SettingKey): string {
  const { doc, examples, appliesToMolpro } = SETTINGS[key];
  const engines = appliesToMolpro ? 'Applies to every engine.' : 'For the built-in engine and fio.';
  return `${doc} The default is \`${examples[0]}\`.\n\n${engines} ${ONLY}`;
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

function size(text: string): number {
  const [, amount, suffix] = /^(\d+(?:\.\d+)?)([kmgt])b?$/.exec(text.toLowerCase()) ?? [];
  if (suffix === undefined) return whole(text);
  return Math.floor(Number(amount) * 1024 ** ('kmgt'.indexOf(suffix) + 1));
}

function whole(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : NaN;
}

function within(amount: number, max: number): number | undefined {
  return amount >= 1 && amount <= max ? amount : undefined;
}
