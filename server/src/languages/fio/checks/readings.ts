// Values that fio accepts without a word, and reads otherwise than they look.
import { findPasted } from '#common/pasted';
import { spanInLine } from '#common/span';
import { listed, shortened } from '#common/words';
import type { FioReporter } from '../findings';
import type { AppliedOption } from '../model/state';
import { readSplit, splitPaths } from '../options/forms';
import { readSize, type KbBase } from '../options/numbers';
import type { ChoiceType, NumberType } from '../options/option';
import { readValue } from '../options/values';
import { describeValue, spellSize, spellTime } from '../options/valueText';
import { valueSpan } from '../syntax/parse';
import { rewrite, toSweep } from './edits';

/** Why one number is not what it looks like, and how to write what was meant. */
interface Misreading {
  readonly reason: string;
  readonly meant?: string | undefined;
}

const TIME_WORDS: readonly (readonly [RegExp, string, number])[] = [
  [/^(us|µs|μs|usecs?|microseconds?)$/, 'us', 1],
  [/^(ms|msecs?|milliseconds?)$/, 'ms', 1e3],
  [/^(s|secs?|seconds?)$/, 's', 1e6],
  [/^(m|mins?|minutes?)$/, 'm', 6e7],
  [/^(h|hrs?|hours?)$/, 'h', 3.6e9],
  [/^(d|days?)$/, 'd', 8.64e10],
];

const PLAIN_NUMBER = /^\d+[kmg]?$/i;
const PLAIN_TIME = /^\d+(?:[smhd]|[um]s)?$/i;
const BLANK = 'fio ignores a unit when the value contains a space. Remove the space.';

export function checkReading(setting: AppliedOption, report: FioReporter): void {
  const { option, text, unknown } = setting;
  const { type } = option;
  if (text === undefined) return;
  if (type.kind === 'text' && type.form) checkPath(setting, text, type.form, report);
  if (unknown) return;
  if (type.kind === 'number') checkNumbers(setting, text, type, report);
  else if (type.kind === 'choice') checkChoice(setting, text, type, report);
  else if (type.kind === 'fractions') checkFractions(setting, text, report);
  else if (type.kind === 'sizeRanges') checkSizes(setting, text, /[^-:,]+/g, report);
  else if (option.name === 'bssplit') checkSplit(setting, text, report);
  else if (type.kind !== 'text' && !/^\s*[01]$/.test(text))
    reportMisread(setting, { reason: 'Use 0 or 1.' }, report);
}

function reportMisread(
  setting: AppliedOption,
  { reason, meant }: Misreading,
  report: FioReporter,
): void {
  const { line, name, option, value } = setting;
  const isWrapped =
    [value].flat().some((one) => typeof one === 'number' && one < 0) && option.name !== 'nice';
  const read =
    value === undefined
      ? 'nothing'
      : isWrapped
        ? 'a meaningless number'
        : describeValue(option.type, value);
  const fix = meant === undefined ? undefined : rewrite(setting, `${name}=${meant}`);
  report.add(
    'misread-value',
    valueSpan(line),
    `fio reads this as ${shortened(read, 100)}. ${reason}`,
    { fix },
  );
}

function checkNumbers(
  setting: AppliedOption,
  text: string,
  type: NumberType,
  report: FioReporter,
): void {
  const { base = 1024, option, value } = setting;
  const isTime = type.unit === 'seconds' || type.unit === 'microseconds';
  if (isTime && type.is64Bit && PLAIN_TIME.test(text)) return;
  if (PLAIN_NUMBER.test(text) && !isTime && base === 1024 && value === readSize(text, base)) return;
  if (/^\s*-\d/.test(text)) {
    const isAllowed =
      (type.min ?? 0) < 0 || ['nonvectored', 'flow', 'uid', 'gid'].includes(option.name);
    if (!isAllowed) reportMisread(setting, { reason: 'The number cannot be negative.' }, report);
    return;
  }
  const parts = text.split(/[,:-]/);
  if (/^\s*\d{1,3}(,\d{3})+$/.test(text) && /,0/.test(text)) {
    reportMisread(
      setting,
      {
        reason: 'A comma separates values, so it cannot be used as a thousands separator.',
        meant: text.replace(/[\s,]/g, ''),
      },
      report,
    );
  } else if (/^\d+,\d[kmgt]i?b?$/i.test(text) && type.slots !== 3) {
    const { meant } = judgeSize(text.replace(',', '.'), type, base) ?? {};
    reportMisread(setting, { reason: 'fio takes whole numbers only.', meant }, report);
  } else if (parts.filter((part) => part !== '').length > (type.slots ?? 1)) {
    if (text.includes(',')) reportList(setting, text, report);
    else reportMisread(setting, { reason: `${option.name} does not accept a range.` }, report);
  } else if (type.slots === 3 && text.includes('-')) {
    const fix = option.name === 'bs' ? rewrite(setting, `bsrange=${text.trim()}`) : undefined;
    const message = `fio reads this as ${describeValue(type, value ?? 0)}, not as a range.`;
    report.add('misread-value', valueSpan(setting.line), message, { fix });
  } else if (isTime) checkTimes(setting, text, type, report);
  else checkSizes(setting, text, /[^-:,]+/g, report);
}

/** Judges each number that `pattern` finds, and corrects them all in one fix. */
function checkSizes(
  setting: AppliedOption,
  text: string,
  pattern: RegExp,
  report: FioReporter,
): void {
  const { base = 1024, option, name, line, value } = setting;
  const type: NumberType =
    option.type.kind === 'number' ? option.type : { kind: 'number', unit: 'bytes', is64Bit: true };
  const found = (text.match(pattern) ?? []).map((part) => judgeSize(part, type, base));
  const first = found.find(Boolean);
  if (first) {
    const isFixable = found.every((one) => !one || one.meant !== undefined);
    const meant = text.replace(
      pattern,
      (part) => judgeSize(part, type, base)?.meant ?? part.trim(),
    );
    reportMisread(setting, { reason: first.reason, meant: isFixable ? meant : undefined }, report);
    return;
  }
  const binary = base === 1024 ? /(?<=\d)([kmgtp])ib/gi : /(?<=\d)([kmgtp])i(?!b)/gi;
  const isBlock = ['bs', 'ba', 'bsrange', 'bssplit'].includes(option.name) && base === 1000;
  const isUnaligned =
    isBlock &&
    (text.match(pattern) ?? []).some(
      (part) => /k/i.test(part) && (readSize(part, base) ?? 0) % 512 !== 0,
    );
  if (text.search(binary) < 0 && !isUnaligned) return;
  const meant =
    base === 1024
      ? text.replace(binary, (_, unit: string) => unit.toLowerCase())
      : text.replace(/(?<=\d)([kmgtp])i?b?/gi, (_, unit: string) => `${unit.toUpperCase()}iB`);
  const rule =
    base === 1024
      ? 'In fio, KiB, MiB and GiB are powers of 1000, and k, m and g are powers of 1024.'
      : 'With kb_base=1000, only KiB, MiB and GiB, written in full, are powers of 1024.';
  const read =
    typeof value === 'string' || value === undefined
      ? ''
      : `fio reads this as ${describeValue(option.type, value)}. `;
  report.add('decimal-unit', valueSpan(line), read + rule, {
    fix: rewrite(setting, `${name}=${meant}`),
  });
}

function judgeSize(part: string, type: NumberType, base: KbBase): Misreading | undefined {
  if (/^\s*0x[\da-f]+$/i.test(part) || (type.takesShare && /^\d+z$/.test(part))) return undefined;
  const [, lead, digits = '', fraction, gap, suffix = ''] =
    /^(\s*)\+?(\d*)(\.\d*)?(\s*)(.*)$/s.exec(part) ?? [];
  const amount = Number(digits + (fraction ?? ''));
  if (digits === '' && !fraction)
    return part.trim() === ''
      ? undefined
      : { reason: `'${shortened(part.trim())}' is not a number.` };
  if (suffix === '%') {
    if (!type.takesShare)
      return {
        reason: 'Use a plain number, without %.',
        meant: type.max === 100 ? digits : undefined,
      };
    if (amount > 100) return { reason: 'A percentage cannot be more than 100.' };
    if (fraction)
      return { reason: 'fio takes whole numbers only.', meant: `${Math.round(amount)}%` };
    return lead || gap ? { reason: BLANK, meant: `${digits}%` } : undefined;
  }
  const unit = /^(?:[kmgtp](?:i?b|i)?|b|bytes?)?/i.exec(suffix)?.[0] ?? '';
  const factor = readSize(`1${unit}`, base) ?? 1;
  const rest = suffix.slice(unit.length);
  if (rest !== '' && !/^(bytes?|ytes?|\/s(ec)?|ps|iops)$/i.test(rest)) {
    const isJunk = /^[\s.,\\"']+$/.test(rest) && !fraction;
    return {
      reason: `fio ignores '${shortened(rest.trim())}'.`,
      meant: isJunk ? digits + unit : undefined,
    };
  }
  if (fraction && (factor > 1 || !Number.isInteger(amount))) {
    return {
      reason: 'fio takes whole numbers only.',
      meant: factor > 1 ? spellSize(Math.round(amount * factor), base) : String(Math.round(amount)),
    };
  }
  if ((lead || gap) && factor > 1) return { reason: BLANK, meant: digits + unit };
  return !type.is64Bit && amount * factor >= 2 ** 32
    ? { reason: 'The number is too large for this option, which holds 32 bits.' }
    : undefined;
}

function checkTimes(
  setting: AppliedOption,
  text: string,
  type: NumberType,
  report: FioReporter,
): void {
  const plain = type.unit === 'seconds' ? 's' : 'us';
  const parts = text.split(/(?=[,:-])/).map((part) => {
    const [, sign = '', digits = '', word = ''] = /^([,:-]?)\s*([\d.]*)\s*(.*)$/s.exec(part) ?? [];
    const [, unit, factor] =
      TIME_WORDS.find(([pattern]) => pattern.test(word.toLowerCase() || plain)) ?? [];
    const microseconds = Math.round(Number(digits) * (factor ?? Number.NaN));
    const spelt = digits.includes('.')
      ? spellTime(microseconds)
      : digits + (word === '' ? '' : unit);
    return { sign, digits, spelt, microseconds, isEmpty: digits + word === '' };
  });
  const written = parts.filter(({ isEmpty }) => !isEmpty);
  const read = new Set([setting.value].flat().map((seconds) => Math.round(Number(seconds) * 1e6)));
  if (written.every(({ microseconds }) => read.has(microseconds))) return;
  const isUnderstood = written.every(
    ({ digits, microseconds }) => digits !== '' && Number.isFinite(microseconds),
  );
  const reasons: readonly (readonly [boolean, string])[] = [
    [
      PLAIN_TIME.test(text),
      'The time is too long for this option, which holds 32 bits of microseconds.',
    ],
    [text.includes('.'), 'fio takes whole numbers only.'],
    [isUnderstood && /\s/.test(text), BLANK],
    [written.length > 1, 'In a range, fio accepts only the units us and ms.'],
    [true, 'The units are us, ms, s, m, h and d. fio reads any other unit as microseconds.'],
  ];
  const meant = parts
    .map(
      ({ sign, spelt, microseconds }, index) =>
        sign +
        (index < parts.length - 1 && microseconds >= 1000 ? `${microseconds / 1000}ms` : spelt),
    )
    .join('');
  reportMisread(
    setting,
    {
      reason: reasons.find(([applies]) => applies)?.[1] ?? '',
      meant: isUnderstood && meant !== text ? meant : undefined,
    },
    report,
  );
}

function checkChoice(
  setting: AppliedOption,
  text: string,
  type: ChoiceType,
  report: FioReporter,
): void {
  const [head = '', suffix] = text.split(':', 2);
  const wrong = head
    .split(',')
    .filter(
      (word) =>
        word !== '' && readValue({ ...type, checkSuffix: () => undefined }, word, 1024).problem,
    );
  if (wrong.length > 0)
    reportMisread(setting, { reason: `fio ignores '${shortened(wrong.join(','))}'.` }, report);
  else if (/,./.test(head) && !type.isList) reportList(setting, text, report);
  else if (suffix && !type.checkSuffix)
    reportMisread(setting, { reason: 'fio ignores what follows the colon.', meant: head }, report);
}

function checkFractions(setting: AppliedOption, text: string, report: FioReporter): void {
  if (text.includes(',')) {
    const isList = setting.option.type.kind === 'fractions' && setting.option.type.most > 1;
    const reason = isList
      ? 'Separate the numbers with colons.'
      : 'Write a fraction with a decimal point.';
    reportMisread(setting, { reason, meant: text.replace(/,\s*/g, isList ? ':' : '.') }, report);
  } else if (text.split(':').filter(Boolean).length > [setting.value].flat().length) {
    reportMisread(setting, { reason: 'fio ignores the other entries.' }, report);
  }
}

function checkSplit(setting: AppliedOption, text: string, report: FioReporter): void {
  for (const list of readSplit(text)) {
    const sum = list.reduce((total, { share }) => total + (share ?? 0), 0);
    if (
      sum === 100 ||
      (sum < 100 && list.some(({ share }) => share === undefined)) ||
      list.length === 0
    )
      continue;
    const advice =
      text.includes(',') && !text.includes(':')
        ? ' A comma separates reads from writes. Use colons between the sizes.'
        : '';
    const fix =
      advice === '' ? undefined : rewrite(setting, `bssplit=${text.replaceAll(',', ':')}`);
    report.add(
      'misread-value',
      valueSpan(setting.line),
      `The percentages add up to ${sum}, but they should add up to 100.${advice}`,
      { fix },
    );
    return;
  }
  checkSizes(setting, text, /(?<=^|[:,])[^/:,]+/g, report);
}

function reportList(setting: AppliedOption, text: string, report: FioReporter): void {
  const { line, name, option, value } = setting;
  const values = text
    .split(',')
    .map((part) => part.trim())
    .filter((part) => part !== '');
  const read = value === undefined ? 'none of these values' : describeValue(option.type, value);
  const message = `fio does not measure each value of a list. It measures once, with ${shortened(read, 100)}. To measure each value, use a benchlens-sweep comment.`;
  const fixes = [toSweep(setting, values), rewrite(setting, `${name}=${values[0]}`)];
  report.add('list-is-no-sweep', valueSpan(line), message, { fixes });
}

function checkPath(
  setting: AppliedOption,
  text: string,
  form: 'path' | 'paths' | 'command',
  report: FioReporter,
): void {
  const { line, name, option, unknown } = setting;
  const span = valueSpan(line);
  const warn = (message: string, meant?: string): void =>
    report.add('misread-path', span, message, {
      fix: meant === undefined ? undefined : rewrite(setting, `${name}=${meant}`),
    });
  const { remark } = line;
  if (
    remark?.column === line.column + line.text.length &&
    /^.\s*\S/.test(remark.text) &&
    (form === 'command' || /^.\S/.test(remark.text))
  ) {
    const sign = spanInLine(line.source.path, line.number, remark.column, remark.column + 1);
    report.add(
      'misread-path',
      sign,
      `fio treats ${remark.text.charAt(0)} as the start of a comment, even in quotes, so the ${form === 'command' ? 'command' : 'path'} ends here.`,
    );
  }
  if (unknown === 'keyword' && /[-+*/]/.test(text) && !text.includes("'")) {
    warn('This keyword makes fio treat the whole value as arithmetic. Use a variable instead.');
  }
  if (form === 'command') return;
  const [unbraced, variable = ''] =
    /\$(?!jobname|jobnum|filenum|clientuid|pagesize|mb_memory|ncpus)([a-z_]\w*)/i.exec(text) ?? [];
  if (/^\s*(["']).*\1$/.test(text))
    warn('The quotes become part of the path. Remove them.', text.trim().slice(1, -1));
  else if (/^[ \t]/.test(text) && option.name !== 'filename')
    warn('The space after = becomes part of the path. Remove it.', text.trimStart());
  else if (/^\s*~/.test(text))
    warn(
      'fio does not expand ~ to the home folder. Write the full path.',
      text.trim().replace(/^~(?=\/|$)/, '${HOME}'),
    );
  else if (unbraced)
    warn(
      `A variable needs braces, so ${shortened(unbraced)} stays in the path as it is.`,
      text.replace(unbraced, () => `\${${variable}}`),
    );
  else if (option.name === 'filename' && /\$(jobname|jobnum|filenum)/i.test(text)) {
    report.add(
      'misread-path',
      span,
      'These keywords work only in filename_format. Here they stay in the path as they are.',
      { fix: rewrite(setting, `filename_format=${text}`) },
    );
  } else if (findPasted(text).length > 0) {
    report.add(
      'odd-character',
      span,
      'The path contains a special character that looks like a plain one. Type the path again.',
    );
  }
}

/** For a job whose engine takes its file names for paths. */
export function checkColons(setting: AppliedOption, report: FioReporter): void {
  const { text = '', line, name } = setting;
  if (!text.includes(':')) return;
  const paths = splitPaths(text.trim());
  const [first = ''] = paths;
  const isDrive = /^[a-z]$/i.test(first) && /^[\\/]/.test(paths[1] ?? '');
  const isCut = first.startsWith('/') && paths.slice(1).some((path) => !/^[/$.]/.test(path));
  if (!isDrive && !isCut) return;
  const meant = text
    .trim()
    .replace(isDrive ? /(?<=(?:^|:)[a-z]):(?=[\\/])/gi : /(?<!\\):(?!\/)/g, '\\:');
  const message = `A colon separates paths, so fio uses ${listed(
    paths.map((path) => `'${shortened(path, 40)}'`),
    'and',
    3,
  )}. Write \\: for a colon in a name.`;
  report.add('colon-in-path', valueSpan(line), message, {
    fix: rewrite(setting, `${name}=${meant}`),
  });
}
