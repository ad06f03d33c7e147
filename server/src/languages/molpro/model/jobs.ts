// Assigns the `!io_test` comments to their `iotest` cards, and checks the settings in them.
import { nearest } from '#common/nearest';
import { WHOLE_JOB } from '#common/plan/molpro';
import { grouped, listed, shortened, suffixedSize } from '#common/words';
import { LimitExceeded, MAX_FINDINGS } from '#server/languages/shared/findings';
import type { MolproReporter } from '../findings';
import {
  DEFAULTS,
  DIRECT_BLOCK_BYTES,
  isSettingKey,
  SETTING_KEYS,
  SETTINGS,
  type IoSettings,
  type SettingKey,
} from '../keywords/settings';
import { LIMITS } from '../limits';
import {
  wordSpan,
  type InputCard,
  findMarker,
  parseSettings,
  type SettingItem,
} from '../syntax/card';
import { lineAt, spanOf } from '../syntax/slice';

/** What can be run: one `iotest` card, or else the whole input. */
export interface MolproJob extends GivenSettings {
  readonly name: string;
  /** The `iotest` card. Absent for the whole input. */
  readonly card: InputCard | undefined;
  readonly comments: readonly InputCard[];
}

interface GivenSettings {
  /** The effective values. */
  readonly settings: IoSettings;
  /** Where those that are given are written. */
  readonly items: ReadonlyMap<SettingKey, SettingItem>;
  /** Known apart from the findings, whose number is limited. */
  readonly firstError: SettingError | undefined;
}

interface SettingError {
  readonly item: SettingItem;
  readonly message: string;
  /** What to write in place of the item. */
  readonly better?: string | undefined;
}

export function isIoTest({ kind, word }: InputCard): boolean {
  return kind === 'command' && word === 'iotest';
}

export function buildJobs(cards: readonly InputCard[], report: MolproReporter): MolproJob[] {
  const { tests, left } = groupComments(cards);
  if (tests.length === 0) return [wholeJob(left, report)];
  for (const comment of left) {
    const message =
      "These settings have no effect, because no 'iotest' card follows them. Move them above an 'iotest' card.";
    report.add('unused-io-setting', spanOf(findMarker(comment) ?? comment), message);
  }
  return tests.map(({ card, comments }, index) => ({
    name: index === 0 ? 'iotest' : `iotest ${index + 1}`,
    card,
    comments,
    ...readSettings(comments, report),
  }));
}

interface CommentGroups {
  readonly tests: { card: InputCard; comments: InputCard[] }[];
  /** The comments after the last test. */
  readonly left: InputCard[];
}

function groupComments(cards: readonly InputCard[]): CommentGroups {
  const tests: CommentGroups['tests'] = [];
  let waiting: InputCard[] = [];
  let length = 0;
  for (const card of cards) {
    if (isIoTest(card)) {
      if (tests.push({ card, comments: waiting }) > LIMITS.ioTests) {
        const message = `BenchLens reads at most ${grouped(LIMITS.ioTests)} 'iotest' cards in an input.`;
        throw new LimitExceeded(wordSpan(card), message);
      }
      waiting = [];
    } else if (findMarker(card)) {
      length += card.text.length;
      if (length > LIMITS.settingsLength) {
        const message = `BenchLens reads at most ${grouped(LIMITS.settingsLength)} characters of !io_test comments in an input.`;
        throw new LimitExceeded(wordSpan(card), message);
      }
      const last = tests.at(-1);
      (last && isOnLineOf(last.card, card) ? last.comments : waiting).push(card);
    }
  }
  return { tests, left: waiting };
}

function isOnLineOf({ source, start, text }: InputCard, comment: InputCard): boolean {
  return (
    source === comment.source &&
    comment.start > start &&
    lineAt(source, comment.start) <= lineAt(source, start + text.length)
  );
}

function wholeJob(comments: readonly InputCard[], report: MolproReporter): MolproJob {
  const given = readSettings(comments, report);
  for (const [key, item] of given.items) {
    if (SETTINGS[key].appliesToMolpro) continue;
    const message = `${key} has no effect, because the input has no 'iotest' card.`;
    report.add('unused-io-setting', spanOf(item), message);
  }
  return { name: WHOLE_JOB, card: undefined, comments, ...given };
}

function readSettings(comments: readonly InputCard[], report: MolproReporter): GivenSettings {
  const items = new Map<SettingKey, SettingItem>();
  const errors: SettingError[] = [];
  for (const item of comments.flatMap(parseSettings)) {
    if (errors.length === MAX_FINDINGS) break;
    const key = item.key.text.toLowerCase();
    if (!isSettingKey(key))
      errors.push(unknownKey(item, report.hasFewFindings && errors.length < 50));
    else if (items.has(key))
      errors.push({
        item,
        message: `${key} is already set for this test. Remove one of the two settings.`,
      });
    else {
      items.set(key, item);
      if (SETTINGS[key].read(item.value?.text ?? '') !== undefined) continue;
      errors.push({ item, message: `${key} takes ${SETTINGS[key].takes}.` });
    }
  }
  const written = parseValues(items);
  if (errors.length === 0) errors.push(...findConflicts(written, items));

  for (const { item, message, better } of errors) {
    report.add('bad-io-setting', spanOf(item), message, { write: better });
  }
  const length = written.length - (written.length % written.transfer);
  return { settings: { ...written, length }, items, firstError: errors[0] };
}

function parseValues(items: ReadonlyMap<SettingKey, SettingItem>): IoSettings {
  const valueOf = <Key extends SettingKey>(key: Key): IoSettings[Key] =>
    SETTINGS[key].read(items.get(key)?.value?.text ?? '') ?? DEFAULTS[key];
  return {
    length: valueOf('length'),
    transfer: valueOf('transfer'),
    seeks: valueOf('seeks'),
    jobs: valueOf('jobs'),
    scratch: valueOf('scratch'),
    cache: valueOf('cache'),
  };
}

function unknownKey(item: SettingItem, suggests: boolean): SettingError {
  const { text } = item.key;
  const meant = suggests ? nearest(text, SETTING_KEYS) : undefined;
  const advice = meant ? `Did you mean ${meant}?` : `The settings are ${listed(SETTING_KEYS)}.`;
  const better = meant && meant + item.text.slice(text.length);
  return { item, message: `'${shortened(text)}' is not a setting. ${advice}`, better };
}

function* findConflicts(
  { length, transfer, cache }: IoSettings,
  items: ReadonlyMap<SettingKey, SettingItem>,
): Generator<SettingError> {
  const transferItem = items.get('transfer');
  if (transferItem && !cache && transfer % DIRECT_BLOCK_BYTES !== 0) {
    const aligned = Math.ceil(transfer / DIRECT_BLOCK_BYTES) * DIRECT_BLOCK_BYTES;
    const message =
      'For direct I/O, transfer must be a multiple of 4k. Change it, or set cache=yes.';
    yield { item: transferItem, message, better: `transfer=${suffixedSize(aligned)}` };
  }
  const lengthItem = items.get('length');
  if (lengthItem && length < transfer) {
    const one = suffixedSize(transfer);
    const message = `length is less than one transfer of ${one}. Increase length, or reduce transfer.`;
    yield { item: lengthItem, message, better: `length=${one}` };
  }
}
