import type { IToken } from 'chevrotain';
import { shortened } from '#common/words';
import { findLostText } from './blanks';
import { readSimpleItems, type RecentItems } from './simpleItems';
import {
  Close,
  Comma,
  Dash,
  GAP,
  lexer,
  ListComma,
  Open,
  StrayClose,
  parseItems,
  maskLine,
  type ItemTokens,
} from './tokens';
import { unescapeWord } from '#common/plan/vdbenchText';
import type { ValueEntry, Extent, ItemSyntax, ItemProblem, StatementSyntax } from './tree';

const NONE: readonly never[] = [];
const TOKENS_PER_PROBLEM = 16;

/** Parses a line, or the lines that one list runs over, joined by line feeds. */
export function parseStatement(text: string, recent?: RecentItems): StatementSyntax {
  const items = readSimpleItems(text, recent);
  const last = items[items.length - 1];
  if (!last || last.end + 1 < text.length) return parseRest(text, items, recent);
  return {
    text,
    items: compact(items),
    remarks: NONE,
    problems: NONE,
    nesting: 0,
    endsWithComma: last.end < text.length,
    tokenCount: countTokens(items),
  };
}

/** Parses with the grammar what follows the simple items that are already read. */
export function parseRest(
  text: string,
  simpleItems: readonly ItemSyntax[],
  recent?: RecentItems,
): StatementSyntax {
  const start = (simpleItems.at(-1)?.end ?? -1) + 1;
  const { masked, unclosedQuotes } = mask(text);
  const { tokens, groups } = lexer().tokenize(GAP.repeat(start) + masked.slice(start));
  const remarks = (groups['remarks'] ?? []).map(extentOf);
  const problems = lostTexts(text, tokens, remarks);
  const isCutShort = problems.length > 0;
  for (const at of unclosedQuotes) problems.push(...unclosedQuote(text, at, remarks));
  // A quote or a cut changes what the same characters mean.
  const quotes = text.includes('"') ? text.split('"').length - 1 : 0;
  const shareable = isCutShort || quotes > 0 ? undefined : recent;

  const items = [...simpleItems];
  for (const parts of joinBareValues(parseItems(tokens))) {
    if (parts.keyword.length === 0 && !parts.equals) {
      if (parts.comma) problems.push(emptyItem(parts.comma));
      continue;
    }
    const item = toItem(text, parts, isCutShort);
    const problem = findItemProblem(text, parts, item, items.at(-1));
    if (problem) problems.push(problem);
    items.push(problem ? { ...item, text: '' } : internItem(item, text, shareable));
  }

  const last = tokens.at(-1)?.tokenType;
  return {
    text,
    items: compact(items),
    remarks: compact(remarks),
    problems: compact(problems),
    nesting: nestingOf(tokens),
    endsWithComma: last ? last === Comma || last === ListComma : start > 0,
    tokenCount:
      countTokens(simpleItems) + tokens.length + quotes + TOKENS_PER_PROBLEM * problems.length,
  };
}

function internItem(item: ItemSyntax, text: string, recent?: RecentItems): ItemSyntax {
  if (!recent) return item;
  const written = text.slice(item.start, item.end);
  const known = recent.find(written, item.start);
  if (!known) recent.add(written, item);
  return known ?? item;
}

function countTokens(simpleItems: readonly ItemSyntax[]): number {
  return simpleItems.reduce(addTokens, 0);
}

/** A keyword and its `=`, and each entry with the sign after it. */
function addTokens(count: number, item: ItemSyntax): number {
  return count + 2 + 2 * item.entries.length;
}

/** An array that grew by `push` has unused capacity, which a cache would keep for every line. */
function compact<T>(entries: readonly T[]): readonly T[] {
  return entries.length === 0 ? NONE : entries.slice();
}

function lostTexts(
  text: string,
  tokens: readonly IToken[],
  remarks: readonly Extent[],
): ItemProblem[] {
  const problems: ItemProblem[] = [];
  let nesting = 0;
  let next = 0;
  for (const remark of remarks) {
    for (let token; (token = tokens[next]) && token.startOffset < remark.start; next++) {
      nesting += nestingChange(token);
    }
    problems.push(...findLostText(text, remark, nesting));
  }
  return problems;
}

function mask(text: string): { masked: string; unclosedQuotes: number[] } {
  const unclosedQuotes: number[] = [];
  if (!/[^!#-~]/.test(text)) return { masked: text, unclosedQuotes };
  let offset = 0;
  const lines = text.split('\n').map((line) => {
    const masked = maskLine(line);
    if (masked.unclosedQuote !== undefined) unclosedQuotes.push(offset + masked.unclosedQuote);
    offset += line.length + 1;
    return masked.text;
  });
  return { masked: lines.join('\n'), unclosedQuotes };
}

function toItem(text: string, parts: ItemTokens, isCutShort: boolean): ItemSyntax {
  const { keyword: keywordTokens, equals, value } = parts;
  const first = keywordTokens[0] ?? equals;
  const last = value.at(-1) ?? equals ?? keywordTokens.at(-1);
  const lastEnd = last ? extentOf(last).end : 0;
  const end = text[lastEnd] === '"' ? lastEnd + 1 : lastEnd;
  const keyword = imageOf(keywordTokens).toLowerCase();
  const isList = value[0]?.tokenType === Open;
  const entries = isList ? listEntries(value, keyword) : toEntry(value);
  return {
    start: first?.startOffset ?? 0,
    end,
    keyword,
    keywordEnd: equals?.startOffset ?? end,
    valueStart: equals ? equals.startOffset + 1 : end,
    text: isList ? unescapeWord(imageOf(value)) : (entries[0]?.text ?? ''),
    isList,
    // Where a blank cuts a list short, the blank is the mistake.
    isUnclosed: !isCutShort && nestingOf(value) > 0,
    entries,
    meaning: undefined,
  };
}

function listEntries(tokens: readonly IToken[], keyword: string): ValueEntry[] {
  const keepsHyphens = /^(host$|hd$|replay$|misc)/.test(keyword);
  const entries: ValueEntry[] = [];
  let pending: IToken[] = [];
  for (const token of tokens) {
    const type = token.tokenType;
    const isDash = type === Dash && !keepsHyphens;
    if (isDash || type === Open || type === Close || type === ListComma) {
      entries.push(...toEntry(pending));
      pending = [];
      if (isDash) entries.push({ ...extentOf(token), text: '-', isDash });
    } else {
      pending.push(token);
    }
  }
  return entries.concat(toEntry(pending));
}

function toEntry(tokens: readonly IToken[]): ValueEntry[] {
  const first = tokens[0];
  const last = tokens.at(-1);
  if (!first || !last) return [];
  const text = unescapeWord(imageOf(tokens));
  return [{ start: first.startOffset, end: extentOf(last).end, text, isDash: false }];
}

function findItemProblem(
  text: string,
  parts: ItemTokens,
  item: ItemSyntax,
  previous: ItemSyntax | undefined,
): ItemProblem | undefined {
  const stray = parts.keyword.find(isStray) ?? parts.value.find(isStray);
  if (stray) {
    const at = extentOf(stray);
    const fix = { ...at, title: 'Remove the parenthesis', text: '' };
    return { ...at, code: 'unmatched-parenthesis', message: "This ')' has no matching '('.", fix };
  }
  if (!parts.equals) return missingEquals(text, item, previous);
  if (/^=*$/.test(item.text)) {
    const message = `${shortened(item.keyword)}= has no value. Add a value, or remove the keyword.`;
    return { start: item.start, end: item.end, code: 'missing-value', message };
  }
  return undefined;
}

function missingEquals(
  text: string,
  item: ItemSyntax,
  previous: ItemSyntax | undefined,
): ItemProblem {
  const { start, end } = item;
  const written = shortened(text.slice(start, end).replaceAll(GAP, ' '));
  const problem = { start, end, code: 'missing-equals' } as const;
  if (previous?.text && !previous.isList) {
    const values = text.slice(previous.valueStart, end);
    const isThousands = /^\d{1,3},\d{3}$/.test(values);
    const repaired = isThousands ? values.replace(',', '') : `(${values})`;
    const title = `Change to ${shortened(repaired)}`;
    const message = `'${written}' is not in the form keyword=value. The comma before it ends the value of ${previous.keyword}=. To give several values, put them in parentheses.`;
    return { ...problem, message, fix: { start: previous.valueStart, end, title, text: repaired } };
  }
  const message = `'${written}' is not in the form keyword=value.`;
  if (previous) return { ...problem, message };
  const fix = { start, end: start, title: 'Make the line a comment', text: '# ' };
  return { ...problem, message: `${message} A comment line begins with #, * or /.`, fix };
}

/** `forthreads=1,2,4` is one mistake, so a row of bare values becomes one faulty item. */
function joinBareValues(items: readonly ItemTokens[]): ItemTokens[] {
  const isBare = (item: ItemTokens): boolean => item.keyword.length > 0 && !item.equals;
  const joined: ItemTokens[] = [];
  for (const item of items) {
    const last = joined.at(-1);
    if (last && isBare(last) && isBare(item)) {
      for (const token of item.keyword) last.keyword.push(token);
    } else {
      joined.push(item);
    }
  }
  return joined;
}

function emptyItem(comma: IToken): ItemProblem {
  const at = extentOf(comma);
  const fix = { ...at, title: 'Remove the comma', text: '' };
  return {
    ...at,
    code: 'empty-item',
    message: 'There is no parameter before this comma. Remove the comma.',
    fix,
  };
}

function unclosedQuote(text: string, start: number, remarks: readonly Extent[]): ItemProblem[] {
  if (remarks.some((remark) => remark.start < start && start < remark.end)) return [];
  const lineEnd = text.indexOf('\n', start);
  const message = 'This quote is never closed, so the rest of the line becomes part of the value.';
  // A quote with nothing else on its line leaves an empty item.
  const severity = text.trim() === '"' ? 'error' : undefined;
  const end = lineEnd < 0 ? text.length : lineEnd;
  return [{ start, end, code: 'unclosed-quote', severity, message }];
}

function nestingOf(tokens: readonly IToken[]): number {
  return tokens.reduce((nesting, token) => nesting + nestingChange(token), 0);
}

function nestingChange({ tokenType }: IToken): number {
  if (tokenType === Open) return 1;
  return tokenType === Close || tokenType === StrayClose ? -1 : 0;
}

function isStray(token: IToken): boolean {
  return token.tokenType === StrayClose;
}

function imageOf(tokens: readonly IToken[]): string {
  if (tokens.length === 1) return tokens[0]?.image ?? '';
  return tokens.reduce((image, token) => image + token.image, '');
}

function extentOf({ startOffset, image }: IToken): Extent {
  return { start: startOffset, end: startOffset + image.length };
}
