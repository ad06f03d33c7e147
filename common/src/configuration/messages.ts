// Plain sentences for what the JSON parser and the schema find wrong in `benchlens.json`.
import { printParseErrorCode, type ParseError } from 'jsonc-parser';
import type { core } from 'zod/mini';
import { findPasted } from '../pasted';
import { listed } from '../words';

const SYNTAX_ADVICE: Readonly<Partial<Record<ReturnType<typeof printParseErrorCode>, string>>> = {
  InvalidSymbol: 'Put each name and each text value in double quotes.',
  InvalidNumberFormat: 'Correct the number, or put it in double quotes.',
  UnexpectedEndOfNumber: 'Correct the number, or put it in double quotes.',
  PropertyNameExpected: 'A name in double quotes is missing.',
  ValueExpected: 'A value is missing.',
  ColonExpected: 'A colon is missing after a name.',
  CommaExpected: 'A comma is missing on this line or at the end of the line before it.',
  CloseBraceExpected: 'A closing } is missing.',
  CloseBracketExpected: 'A closing ] is missing.',
  EndOfFileExpected: 'Remove the text after the last }, or check that the braces match.',
  UnexpectedEndOfComment: 'Close the comment with */.',
  UnexpectedEndOfString: 'A closing double quote is missing.',
  InvalidCharacter: 'Remove the tab or control character between the double quotes.',
};

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text in double quotes',
  number: 'a number without quotes',
  int: 'a whole number',
  boolean: 'true or false, without quotes',
  array: 'a list in square brackets, such as ["a", "b"]',
  object: 'an object in braces, such as { "name": … }',
  record: 'an object in braces, such as { "name": … }',
};

export function adviseOnSyntax(content: string, { error, offset, length }: ParseError): string {
  const faulty = content.slice(offset, offset + length);
  const [pasted] = findPasted(faulty);
  if (pasted)
    return `It contains ${pasted.name}, which often comes from pasted text. Type the line again.`;
  if (faulty.includes('\\')) return 'Write each backslash of a path twice.';
  return SYNTAX_ADVICE[printParseErrorCode(error)] ?? 'Check its quotes, commas and brackets.';
}

/** Completes a sentence that begins with the setting. It never repeats a value, which may be secret. */
export function describeRule(issue: core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is missing. Add it';
  if (issue.code === 'invalid_type')
    return `must be ${TYPE_NAMES[issue.expected] ?? 'a valid value'}`;
  if (issue.code === 'invalid_value') return `must be ${listChoices(issue.values)}`;
  if (issue.code === 'invalid_key') return 'needs a name';
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}`;
  if (issue.code !== 'too_small') return 'is not valid';
  const isEmpty = issue.origin === 'string' || issue.origin === 'array';
  return isEmpty ? 'cannot be empty' : `must be at least ${issue.minimum}`;
}

/** `"port" in targets.lab`, or `entry 2 of "sshArgs" in targets.lab`. */
export function nameSetting(path: readonly PropertyKey[]): string {
  const last = path.at(-1);
  const parent = path.slice(0, -1);
  if (last === undefined) return 'The whole file';
  if (typeof last === 'number') return `Entry ${last + 1} of ${nameSetting(parent)}`;
  return `"${String(last)}"${parent.length > 0 ? ` in ${parent.join('.')}` : ''}`;
}

function listChoices(values: readonly unknown[]): string {
  return listed(
    values.map((value) => JSON.stringify(value)),
    'or',
  );
}
