// `# benchlens-sweep NAME=a,b,c`, which runs a section for each value of a variable.
import { nearest } from '#common/nearest';
import { isSecretName } from '#common/secrets';
import type { Span } from '#common/span';
import { shortened } from '#common/words';
import {
  phraseSpan,
  slicePhrase,
  splitPhrase,
  type CommentPart,
  type DirectiveReporter,
} from '#server/languages/shared/directives/findings';
import { isVariableName } from './variables';

export const SWEEP = 'benchlens-sweep';

export interface Sweep {
  readonly name: string;
  readonly values: readonly string[];
  /** Of its name. */
  readonly span: Span;
}

const MAX_LENGTH = 2000;
const HEAD = /^([#;]+\s*)(?:([a-z]{6,12})[\s_:.\p{Pd}]{1,3})?([a-z]{4,7})\b:?/iu;

/** The place of `benchlens-sweep` in a comment, or of words that were meant as that. */
export function findSweepHead(comment: string): { start: number; end: number } | undefined {
  const [whole = '', sign = '', brand, word = ''] = HEAD.exec(comment) ?? [];
  if (brand === undefined || !nearest(word, ['sweep']) || !nearest(brand, ['benchlens']))
    return undefined;
  const isProse = !whole.includes('-') && !/^\s*\w+\s*=/.test(comment.slice(whole.length));
  return isProse ? undefined : { start: sign.length, end: whole.replace(/:$/, '').length };
}

/** One comment may sweep several variables, with blanks between them. */
export function parseSweeps(comment: CommentPart, report: DirectiveReporter): Sweep[] {
  const head = findSweepHead(comment.text);
  if (!head) return [];
  const headSpan = comment.locate(head.start, head.end);
  const written = comment.text.slice(head.start, head.end);
  if (written.toLowerCase() !== SWEEP) {
    const message = `'${written}' is not a directive, so this comment has no effect. Did you mean ${SWEEP}?`;
    report.add('misspelt-directive', headSpan, message, { write: SWEEP });
    return [];
  }
  if (comment.text.length > MAX_LENGTH) {
    report.add('bad-directive', headSpan, `A directive can have at most ${MAX_LENGTH} characters.`);
    return [];
  }
  const remark = /\s[#;]/.exec(comment.text)?.index;
  const from = head.end + (comment.text[head.end] === ':' ? 1 : 0);
  const items = splitPhrase(slicePhrase(comment, from, remark), /\s(?=\w+\s*=)/g).filter(
    ({ text }) => text !== '',
  );
  if (items.length === 0) {
    report.add(
      'bad-directive',
      headSpan,
      `${SWEEP} needs a variable and its values, such as DEPTH=1,4,16.`,
    );
  }
  return items.flatMap((item) => parseSweep(item, report) ?? []);
}

function parseSweep(item: CommentPart, report: DirectiveReporter): Sweep | undefined {
  const refuse = (part: CommentPart, message: string): undefined => {
    report.add('bad-directive', phraseSpan(part.text === '' ? item : part), message);
    return undefined;
  };
  const [lead, name = ''] = /^(\w+)\s*=\s*/.exec(item.text) ?? [];
  if (lead === undefined || !isVariableName(name)) {
    return refuse(item, 'Write a sweep as a variable name and its values, such as DEPTH=1,4,16.');
  }
  if (isSecretName(name))
    return refuse(
      item,
      'A secret cannot be swept, because the values of a sweep are shown in the results.',
    );
  const isInBrackets = item.text[lead.length] === '(' && item.text.endsWith(')');
  const list = isInBrackets
    ? slicePhrase(item, lead.length + 1, item.text.length - 1)
    : slicePhrase(item, lead.length);
  const values = new Set<string>();
  for (const value of splitPhrase(list, /,/g)) {
    if (!/^\S+$/.test(value.text)) {
      return refuse(
        value,
        'Separate the values of a sweep with commas. A value cannot contain spaces.',
      );
    }
    if (values.has(value.text)) {
      return refuse(
        value,
        `The value ${shortened(value.text)} is listed twice. Remove one. To measure a point again, repeat the run.`,
      );
    }
    values.add(value.text);
  }
  return { name, values: [...values], span: item.locate(0, name.length) };
}

/** A whole number is a number in a point's loops, and any other value stays as it is written. */
export function toLoopValue(value: string): number | string {
  return /^(0|[1-9]\d{0,14})$/.test(value) ? Number(value) : value;
}
