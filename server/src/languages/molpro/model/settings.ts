// Reads and checks the `!io_test` comments of one job.
import { nearest } from '#common/nearest';
import { MOST_FINDINGS, replacement } from '#server/languages/shared/findings';
import { listed, shortened, suffixedSize } from '#common/words';
import type { MolproReporter } from '../findings';
import type { Card } from '../syntax/card';
import { spanOf } from '../syntax/page';
import { itemsOf, type Item } from '../syntax/settings';
import {
  DEFAULTS,
  DIRECT_BLOCK_BYTES,
  isSettingKey,
  SETTING_KEYS,
  SETTINGS,
  type IoSettings,
  type SettingKey,
} from '../words/settings';

export interface GivenSettings {
  /** The effective values. */
  readonly settings: IoSettings;
  /** Where those that are given are written. */
  readonly items: ReadonlyMap<SettingKey, Item>;
  /** Known apart from the findings, whose number is limited. */
  readonly firstFault: { readonly item: Item; readonly message: string } | undefined;
}

interface Fault {
  readonly item: Item;
  readonly message: string;
  /** What to write in place of the item. */
  readonly better?: string | undefined;
}

export function readSettings(comments: readonly Card[], report: MolproReporter): GivenSettings {
  const items = new Map<SettingKey, Item>();
  const faults: Fault[] = [];
  for (const item of comments.flatMap(itemsOf)) {
    if (faults.length === MOST_FINDINGS) break;
    const key = item.key.text.toLowerCase();
    if (!isSettingKey(key)) faults.push(unknownKey(item, report.isEarly && faults.length < 50));
    else if (items.has(key)) faults.push({ item, message: `${key} is already set for this test.` });
    else {
      items.set(key, item);
      if (SETTINGS[key].read(item.value?.text ?? '') !== undefined) continue;
      faults.push({ item, message: `${key} takes ${SETTINGS[key].takes}.` });
    }
  }
  const written = valuesOf(items);
  if (faults.length === 0) faults.push(...clashes(written, items));

  for (const { item, message, better } of faults) {
    const span = spanOf(item);
    const fix = better === undefined ? undefined : replacement(`Write ${better}`, span, better);
    report.add('bad-io-setting', span, message, { fix });
  }
  const length = written.length - (written.length % written.transfer);
  return { settings: { ...written, length }, items, firstFault: faults[0] };
}

function valuesOf(items: ReadonlyMap<SettingKey, Item>): IoSettings {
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

function unknownKey(item: Item, suggests: boolean): Fault {
  const { text } = item.key;
  const meant = suggests ? nearest(text, SETTING_KEYS) : undefined;
  const advice = meant ? `Did you mean ${meant}?` : `There are ${listed(SETTING_KEYS)}.`;
  const better = meant && meant + item.text.slice(text.length);
  return { item, message: `'${shortened(text)}' is no setting. ${advice}`, better };
}

function* clashes(
  { length, transfer, cache }: IoSettings,
  items: ReadonlyMap<SettingKey, Item>,
): Generator<Fault> {
  const transferItem = items.get('transfer');
  if (transferItem && !cache && transfer % DIRECT_BLOCK_BYTES !== 0) {
    const aligned = Math.ceil(transfer / DIRECT_BLOCK_BYTES) * DIRECT_BLOCK_BYTES;
    const message = 'Direct I/O needs a transfer that is a multiple of 4k. Or set cache=yes.';
    yield { item: transferItem, message, better: `transfer=${suffixedSize(aligned)}` };
  }
  const lengthItem = items.get('length');
  if (lengthItem && length < transfer) {
    const one = suffixedSize(transfer);
    const message = `The length is less than one transfer of ${one}.`;
    yield { item: lengthItem, message, better: `length=${one}` };
  }
}
