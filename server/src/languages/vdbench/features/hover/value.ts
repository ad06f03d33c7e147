import { LATEST_VERSION, type Version } from '#common/configuration/vdbenchVersions';
import type { Plain } from '#common/plan/plan';
import { counted, durationText, grouped, sizeText } from '#common/words';
import {
  keyOf,
  type Keyword,
  type Section,
  type Unit,
} from '#server/languages/vdbench/keywords/keyword';
import { keywordFor } from '#server/languages/vdbench/keywords/table';
import {
  listIn,
  numbersIn,
  wordsIn,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import { hasVariableRate } from '#server/languages/vdbench/model/jobs';
import { RATE_LIST } from '#server/languages/vdbench/model/meaning';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { comesFromSecret, getSecrets } from '#server/languages/vdbench/secrets';
import { holdsPassword, shownText } from '../describe';

const MAX_NAMES = 8;

type Amount = number | string;

/** What the meaning of a value can depend on, besides its keyword. */
interface ValueContext {
  readonly section: Section;
  readonly version: Version;
}

/** Returns nothing where the amount means just what its unit says. */
type Meaning = (amount: number, reading: ValueContext) => string | undefined;

const MAX_AMOUNTS = 12;

/** By parameter, or by the name of a loop. */
const MEANINGS: Readonly<Record<string, Meaning>> = {
  rdpct: readShareText,
  seekpct: seekShareText,
  maxdata: dataLimitText,
  maxdataread: dataLimitText,
  maxdatawritten: dataLimitText,
  wss: workingSetText,
  comp: ratioText,
  compratio: ratioText,
  dedupratio: ratioText,
  dedupsets: (sets) => (sets < 0 ? `${-sets}% of the blocks` : undefined),
  interval: (seconds) => (seconds === 0 ? 'half of elapsed, but at most 1 min' : undefined),
  stopcurve: (latency) => `${grouped(latency)} ms`,
  stopafter: (amount) => (amount < 0 ? `${-amount}% of the file` : counted(amount, 'transfer')),
};

/** The parameters whose list is one thing, and not a row of like values. */
const LIST_MEANINGS: Readonly<Record<string, (amounts: readonly Amount[]) => string>> = {
  count: ([first, copies]) =>
    `${copies} ${copies === 1 ? 'copy' : 'copies'}, numbered from ${first}`,
  range: areaText,
  hotband: areaText,
  stride: (sizes) => `from ${sizes.map((size) => amountText(size, 'bytes')).join(' to ')}`,
  seekpct: seekVariantText,
  xfersize: sizeMixText,
  sizes: sizeMixText,
};

/** An item's value in plain units, or as written where Vdbench cannot read it. Not yet inert. */
export function valueText(profile: Profile, definition: Definition, item: Item): string {
  const { key, keyword, value, syntax } = item;
  if (comesFromSecret(profile, item)) return '…';
  if (!keyword || value === undefined)
    return holdsPassword(profile, item) ? '…' : shownText(profile, item);
  if (keyword.type.refersTo) {
    // A long range is clearer as written.
    const names = wordsIn(value);
    return names.length > MAX_NAMES ? syntax.text : names.join(', ');
  }
  if (key === RATE_LIST && hasVariableRate(definition)) {
    const pairs = pairsOf(listIn(value)).map(
      ([rate, seconds]) => `${amountText(rate, 'rate')} for ${amountText(seconds, 'seconds')}`,
    );
    return joinAmounts(pairs);
  }
  const { section } = definition;
  const text = describeValue(value, keyword, { section, version: profile.environment.version });
  return keyword.type.isCommand ? getSecrets(profile).hideInCommand(text) : text;
}

/** The value that a parameter has while nothing sets it. */
export function initialText(
  { environment }: Profile,
  { section }: Definition,
  key: string,
): string | undefined {
  const keyword = keywordFor(section, key);
  if (keyword?.initial === undefined) return undefined;
  return describeValue(keyword.initial, keyword, { section, version: environment.version });
}

/** `1.5m` of time is "1 min 30 s". */
function describeValue(value: Plain, keyword: Keyword, reading: ValueContext): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  const { unit } = keyword.type;
  const amounts = listIn(value);
  const [first = ''] = amounts;
  if (amounts.length !== 1) {
    return LIST_MEANINGS[keyOf(keyword)]?.(amounts) ?? amountsText(amounts, unit);
  }
  const meaning = MEANINGS[keyword.loop ?? keyOf(keyword)];
  const special = typeof first === 'number' ? meaning?.(first, reading) : undefined;
  return special ?? amountText(first, unit);
}

function readShareText(share: number, { section }: ValueContext): string {
  if (share < 0 && section === 'fwd') return 'reads and writes are not mixed';
  if (share <= 0) return 'only writes';
  if (share >= 100) return 'only reads';
  return `${share}% reads, ${restOf(share)}% writes`;
}

function seekShareText(share: number): string {
  if (share < 0) return 'one sequential pass';
  if (share === 0) return 'sequential';
  if (share >= 100) return 'random';
  return `${share}% random, ${restOf(share)}% sequential`;
}

function seekVariantText([, variant]: readonly Amount[]): string {
  return variant === 'seqnz'
    ? 'sequential, from a random start'
    : 'random, with some blocks used far more often';
}

function dataLimitText(amount: number, { version }: ValueContext): string | undefined {
  if (amount <= 0 || amount > 100) return undefined;
  return `${amount}${version === LATEST_VERSION ? '% of' : ' times'} the size of the sds`;
}

function workingSetText(amount: number, { section, version }: ValueContext): string | undefined {
  if (section !== 'fsd' || version !== LATEST_VERSION || amount > 100) return undefined;
  if (amount === 0) return 'all files';
  return amount < 0 ? `the other ${restOf(-amount)}% of the files` : `${amount}% of the files`;
}

function ratioText(ratio: number): string {
  return `${Number(ratio.toFixed(3))} to 1`;
}

function areaText(amounts: readonly Amount[]): string {
  const [low = 0, high = 0] = numbersIn(amounts);
  const from = low > 100 ? sizeText(low) : `${low}%`;
  if (high > 200) return `from ${from} to ${sizeText(high)}`;
  if (high > 100) return `from ${from} of the sd, wrapping around its end to ${-restOf(high)}%`;
  return `from ${from} to ${high}% of the sd`;
}

function sizeMixText(amounts: readonly Amount[]): string {
  const [first, second, third] = amounts.map((amount) => amountText(amount, 'bytes'));
  if (amounts.length === 3) return `from ${first} to ${second}, in steps of ${third}`;
  if (amounts.length === 2 && amounts[1] === 0) return `${first} on average`;
  return joinAmounts(
    pairsOf(amounts).map(([size, share]) => `${amountText(size, 'bytes')} (${share}%)`),
  );
}

function amountsText(amounts: readonly Amount[], unit: Unit | undefined): string {
  // The unit of a rate is long, so a row of them has it once.
  const isRates = unit === 'rate' && amounts.every((amount) => typeof amount === 'number');
  const texts = joinAmounts(amounts.map((amount) => amountText(amount, isRates ? 'number' : unit)));
  return isRates ? `${texts} per second` : texts;
}

function amountText(amount: Amount, unit: Unit | undefined): string {
  if (typeof amount === 'string') {
    return unit === 'rate' && amount.endsWith('%') ? `${amount} of the previous point` : amount;
  }
  // The few keywords that take `50%` hold it as -50.
  if (unit === 'bytes') return amount < 0 ? `${-amount}%` : sizeText(amount);
  if (unit === 'seconds') return durationText(amount);
  if (unit === 'rate') return `${grouped(amount)} per second`;
  return unit === 'percent' ? `${amount}%` : grouped(amount);
}

function restOf(percent: number): number {
  return Number((100 - percent).toFixed(6));
}

function pairsOf(amounts: readonly Amount[]): [Amount, Amount][] {
  const firsts = amounts.filter((_, index) => index % 2 === 0);
  return firsts.map((first, index) => [first, amounts[2 * index + 1] ?? 0]);
}

/** A long row keeps its last entry, which is where a range ends. */
function joinAmounts(texts: readonly string[]): string {
  if (texts.length <= MAX_AMOUNTS) return texts.join(', ');
  return [...texts.slice(0, MAX_AMOUNTS / 2), '…', texts.at(-1)].join(', ');
}
