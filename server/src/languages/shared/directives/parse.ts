// Reads one `benchlens-…` comment, whatever the language's comment sign is.
import { nearest } from '#common/nearest';
import { DEFAULT_ROUNDS, STEADY_WINDOW, type SteadyDirective } from '#common/plan/directives';
import type { Span } from '#common/span';
import { listed, shortened } from '#common/words';
import { replacement } from '../findings';
import { isLatency, parseConditions, type WrittenCondition } from './conditions';
import {
  phraseSpan,
  slicePhrase,
  splitPhrase,
  trimPhrase,
  type DirectiveReporter,
  type CommentPart,
} from './findings';

export const DIRECTIVE_NAMES = ['require', 'steady', 'search', 'prepare'] as const;

export type DirectiveName = (typeof DIRECTIVE_NAMES)[number];

export const STEADY_FIGURES = ['iops', 'throughput', 'mean'] as const;

export interface Directive {
  readonly name: DirectiveName;
  /** Of `benchlens-name`. */
  readonly nameSpan: Span;
  /** Of the whole comment. */
  readonly span: Span;
  readonly conditions: readonly WrittenCondition[];
  readonly options: SteadyOptions;
}

export interface SteadyOptions {
  readonly rounds: number;
  readonly figure: SteadyDirective['figure'];
  readonly tracked: readonly TrackOption[];
}

/** `track=(rdpct=0,xfersize=4k)`. */
export interface TrackOption {
  readonly span: Span;
  readonly loops: readonly { readonly name: CommentPart; readonly value: CommentPart }[];
}

const MAX_ROUNDS = 1000;
const MAX_LENGTH = 2000;
const DEFAULT_OPTIONS: SteadyOptions = { rounds: DEFAULT_ROUNDS, figure: 'iops', tracked: [] };

/** Two signs with a blank between them, as Toggle Line Comment leaves them, switch a directive off. */
const HEAD =
  /^(\s*[#*/!;]+\s*)@?((?:bench[ _-](?=lens))?[a-z]{4,20})([\s_:.\p{Pd}]{0,4})([a-z]{0,20})/iu;

/** The start of what follows a directive's name. */
const ARGUMENT =
  /^:?\s*(?:(?:read|write)\.)?(?:iops|throughput|mean|max|p[\d.]+|rounds|track)\s*[<>≤≥=]/i;

/** The start of the words of a directive, or of a comment that was probably meant as one. */
interface DirectiveHead {
  readonly start: number;
  readonly end: number;
  /** Absent where none is close to what is written. */
  readonly name: DirectiveName | undefined;
  readonly spelling: 'right' | 'wrong' | 'doubtful';
}

/** Whether a comment, with its sign, is a directive or looks like a misspelt one. */
export function looksLikeDirective(comment: string): boolean {
  return readHead(comment) !== undefined;
}

/** A misspelt directive gets a finding, and is not returned. */
export function parseDirective(
  comment: CommentPart,
  report: DirectiveReporter,
): Directive | undefined {
  const head = readHead(comment.text);
  if (!head) return undefined;
  const { start, end, name, spelling } = head;
  const nameSpan = comment.locate(start, end);
  if (!name || spelling !== 'right') {
    const write = name && `benchlens-${name}`;
    const all = listed(DIRECTIVE_NAMES.map((one) => `benchlens-${one}`));
    const advice = write ? `Did you mean ${write}?` : `The directives are ${all}.`;
    const message = `'${comment.text.slice(start, end)}' is not a directive, so this comment has no effect. ${advice}`;
    const severity = spelling === 'doubtful' ? 'warning' : 'error';
    report.add('misspelt-directive', nameSpan, message, { write, severity });
    return undefined;
  }
  const span = phraseSpan(trimPhrase(comment));
  const bare = { name, nameSpan, span, conditions: [], options: DEFAULT_OPTIONS };
  if (comment.text.length > MAX_LENGTH) {
    const message = `A directive can have at most ${MAX_LENGTH} characters.`;
    report.add('bad-directive', nameSpan, message);
    return bare;
  }
  const rest = readArguments(slicePhrase(comment, end), report);
  if (name === 'steady') return { ...bare, options: parseOptions(rest, report) };
  if (name === 'prepare') {
    if (rest.text === '') return bare;
    const at = rest.locate(0, 0);
    const message =
      'benchlens-prepare takes no options. To add a comment after it, begin the comment with #.';
    const fix = replacement('Make the rest a comment', at, '# ');
    report.add('bad-directive', phraseSpan(rest), message, { fix });
    return bare;
  }
  if (rest.text === '') {
    const message = `benchlens-${name} needs a condition, such as p99<=5ms.`;
    report.add('bad-directive', nameSpan, message);
    return bare;
  }
  const conditions = parseConditions(rest, report);
  if (name === 'search') checkSearchConditions(conditions, report);
  return { ...bare, conditions };
}

function readHead(comment: string): DirectiveHead | undefined {
  const match = HEAD.exec(comment);
  if (!match) return undefined;
  const [whole, lead = '', first = '', joint = '', second = ''] = match;
  const start = lead.length;
  const brand = first.toLowerCase();
  if (!nearest(brand, ['benchlens'])) {
    // The name alone, as in `# require iops>=50k`, or joined to the first word.
    const isJoined = brand.startsWith('benchlens');
    const end = whole.length - joint.length - second.length;
    if (!isJoined && !ARGUMENT.test(comment.slice(end))) return undefined;
    const name = findName(isJoined ? brand.slice('benchlens'.length) : brand);
    return name && { start, end, name, spelling: isJoined ? 'wrong' : 'doubtful' };
  }
  const end = whole.length;
  const name = findName(second);
  const head = { start, end, name };
  if (name && comment.slice(start, end).toLowerCase() === `benchlens-${name}`) {
    return { ...head, spelling: 'right' };
  }
  const rest = comment.slice(end);
  if (ARGUMENT.test(rest) || ARGUMENT.test(second + rest)) return { ...head, spelling: 'wrong' };
  const isProse = /\s/.test(joint) && rest.trim() !== '';
  if (name && !isProse) return { ...head, spelling: 'wrong' };
  const isUnknown = brand === 'benchlens' && joint === '-' && second !== 'ignore';
  return isUnknown ? { ...head, spelling: 'doubtful' } : undefined;
}

/** Also finds `requirement`, `steadystate` and `prep`. */
function findName(word: string): DirectiveName | undefined {
  const start = word.slice(0, 3).toLowerCase();
  const meant = nearest(word, DIRECTIVE_NAMES);
  return DIRECTIVE_NAMES.find((name) => (meant ? name === meant : name.slice(0, 3) === start));
}

/** Without a colon after the name, and without a remark. */
function readArguments(rest: CommentPart, report: DirectiveReporter): CommentPart {
  const remark = /(?<=\s)(?:[#!]|\/\/)/.exec(rest.text)?.index;
  const another = rest.text.search(/benchlens-(?:require|steady|search|prepare)/i);
  if (another >= 0) {
    const message = 'Each directive needs a line of its own.';
    report.add('misplaced-directive', rest.locate(another, rest.text.length), message);
  }
  const end = Math.min(remark ?? rest.text.length, another < 0 ? Infinity : another);
  return trimPhrase(slicePhrase(rest, rest.text.startsWith(':') ? 1 : 0, end));
}

function checkSearchConditions(
  conditions: readonly WrittenCondition[],
  report: DirectiveReporter,
): void {
  for (const { condition, span } of conditions) {
    if (isLatency(condition.figure) && condition.comparison.startsWith('<')) continue;
    const message =
      'A search takes upper limits on latency, such as p99<=2ms. To require a rate, add a line with benchlens-require.';
    report.add('bad-directive', span, message);
  }
}

const OPTION = /([^\s,=]+)(?:\s*=\s*(\([^)]*\)?|[^\s,]*))?/dg;

function parseOptions(list: CommentPart, report: DirectiveReporter): SteadyOptions {
  let { rounds, figure } = DEFAULT_OPTIONS;
  const tracked: TrackOption[] = [];
  const given = new Set<string>();
  for (const { index, indices, 0: whole, 1: written = '' } of list.text.matchAll(OPTION)) {
    const span = list.locate(index, index + whole.length);
    const [from, to] = indices?.[2] ?? [0, 0];
    const value = slicePhrase(list, from, to);
    const key = written.toLowerCase();
    if (key !== 'track' && given.has(key)) {
      report.add('bad-directive', span, `${shortened(key)} is given twice. Remove one of them.`);
    } else if (key === 'rounds') {
      rounds = /^\d+$/.test(value.text) ? Number(value.text) : 0;
      if (rounds < STEADY_WINDOW || rounds > MAX_ROUNDS) {
        const message = `rounds takes a whole number from ${STEADY_WINDOW} to ${MAX_ROUNDS}, because steadiness is checked over the last ${STEADY_WINDOW} rounds.`;
        report.add('bad-directive', span, message, { write: `rounds=${DEFAULT_ROUNDS}` });
      }
    } else if (key === 'figure') {
      const known = STEADY_FIGURES.find((one) => one === value.text.toLowerCase());
      figure = known ?? figure;
      if (!known) {
        const fixes = STEADY_FIGURES.map((one) =>
          replacement(`Change to figure=${one}`, span, `figure=${one}`),
        );
        const message = 'figure takes iops, throughput or mean (the mean latency).';
        report.add('bad-directive', span, message, { fixes });
      }
    } else if (key === 'track') {
      tracked.push(...parseTrack(value, span, report));
    } else {
      const write = nearest(key, ['rounds', 'figure', 'track']);
      const message = `'${shortened(written)}' is not an option of benchlens-steady, which takes rounds=, figure= and track=.`;
      report.add('bad-directive', list.locate(index, index + written.length), message, { write });
    }
    given.add(key);
  }
  return { rounds, figure, tracked };
}

function parseTrack(list: CommentPart, span: Span, report: DirectiveReporter): TrackOption[] {
  const items = /^\(.*\)$/.test(list.text)
    ? splitPhrase(slicePhrase(list, 1, list.text.length - 1), /,/g)
    : [];
  const loops = items.flatMap((item) => {
    const [name, value, extra] = splitPhrase(item, /=/g);
    return name?.text && value?.text && !extra ? { name, value } : [];
  });
  if (items.length > 0 && loops.length === items.length) return [{ span, loops }];
  const message = 'track takes loop values in parentheses, such as track=(rdpct=0,xfersize=4k).';
  report.add('bad-directive', span, message);
  return [];
}
