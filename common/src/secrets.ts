// Keeps passwords, tokens and keys out of all that is stored or shown. Only the engine gets them.
import { findSecretPlaces, isSecretName, LEFT_OUT, type TextRange } from './secretForms';

export { isSecretName, LEFT_OUT };

type Variables = Readonly<Record<string, string>>;

/** So many values are looked for wherever they stand. Any further one is found by its form alone. */
const MAX_VALUES = 128;
const MAX_VALUE_LENGTH = 512;

/** A value that could as well be a figure, a size or an ordinary word. */
const AMBIGUOUS = /^(?:.{1,5}|[\d.,:+-]+[a-zA-Z%]{0,3}|[a-z_]{1,9})$/s;

/** A command in a profile, or the rest of a line in which an engine quotes a command or its output. */
const COMMAND =
  /\b(?:\w{0,8}cmd|cloud|mount|timeout|data_errors|heartbeat_error)=(?:"[^"\n]*"|(?!,\w{1,32}=)[^\n])*|\b(?:cmd|commands?|execut(?:e|ing)|parm|stderr|stdout|curl)\b[^\n]*/gi;

const REFERENCE = /[$!]\{?(\w+)/g;
const ONLY_A_REFERENCE = /^[$!]\{?[a-z_]\w*\}?$/i;

/** Vdbench prints each of these characters for the other one of its pair. */
const SPELLINGS = [' [', ',^', '={', '-}'];

/**
 * The secrets of one profile or record. A secret is hidden wherever it has a known form, and its
 * value also wherever else it stands. An ambiguous value is looked for only in commands and their
 * output, so that a password such as `1234` or `4k` changes no figure and no setting.
 */
export class Secrets {
  readonly values: readonly string[];
  readonly #placed: ReadonlySet<string>;
  readonly #distinct: readonly RegExp[];
  readonly #ambiguous: readonly RegExp[];

  /** `placed` are the variables that stand where a secret does, whatever their names. */
  constructor(values: Iterable<string> = [], placed: ReadonlySet<string> = new Set()) {
    const parts = [...new Set(values)].flatMap(splitValue);
    this.values = [...new Set(parts)].slice(0, MAX_VALUES);
    this.#placed = placed;
    this.#distinct = this.values
      .filter((value) => !AMBIGUOUS.test(value))
      .map((value) => new RegExp(toPattern(value), 'g'));
    this.#ambiguous = this.values.filter((value) => AMBIGUOUS.test(value)).map(toWordPattern);
  }

  /** Those in the texts of a profile, and in the values of its variables. */
  static find(texts: readonly string[], variables: Variables = {}): Secrets {
    const written = [...texts, ...Object.values(variables)].flatMap((text) =>
      findSecretPlaces(text).map((place) => text.slice(...place)),
    );
    const placed = new Set(
      written.filter((value) => !value.includes(' ')).flatMap(findVariableNames),
    );
    const given = Object.entries(variables)
      .filter(([name, value]) => placed.has(name) || isSecretName(name, value))
      .map(([, value]) => value);
    const literal = written.filter((value) => !ONLY_A_REFERENCE.test(value));
    return new Secrets([...given, ...literal], placed);
  }

  /** These and further values. */
  with(values: readonly string[]): Secrets {
    return new Secrets([...this.values, ...values], this.#placed);
  }

  isSecretVariable(name: string, value?: string): boolean {
    return this.#placed.has(name) || isSecretName(name, value);
  }

  /** For a message, a log or the text of a profile. */
  hide(text: string): string {
    const commands = this.#ambiguous.length > 0 ? [...text.matchAll(COMMAND)] : [];
    const inCommands = commands.flatMap((match) => findAll(this.#ambiguous, match[0], match.index));
    return replaceRanges(text, [...this.#findPlain(text), ...inCommands]);
  }

  /** For a text that is one command. */
  hideInCommand(command: string): string {
    return replaceRanges(command, this.findInCommand(command));
  }

  /** For a text in which a form means nothing, such as a path or the manual's own words. */
  hideValues(text: string): string {
    return replaceRanges(text, this.findValues(text));
  }

  hideVariables(variables: Variables): Record<string, string> {
    const entries = Object.entries(variables).map(([name, value]) => [
      name,
      this.isSecretVariable(name, value) ? LEFT_OUT : this.hide(value),
    ]);
    return Object.fromEntries(entries);
  }

  findInCommand(command: string): TextRange[] {
    return [...this.#findPlain(command), ...findAll(this.#ambiguous, command)];
  }

  /** Only those that are not ambiguous. */
  findValues(text: string): TextRange[] {
    return [...findAll(this.#distinct, text), ...this.#findShortened(text)];
  }

  #findPlain(text: string): TextRange[] {
    const places = findSecretPlaces(text).filter(
      (place) => !ONLY_A_REFERENCE.test(text.slice(...place)),
    );
    return [...places, ...this.findValues(text)];
  }

  /** A message may cut a long text short in the middle of a secret. */
  #findShortened(text: string): TextRange[] {
    if (this.values.length === 0) return [];
    return [...text.matchAll(/…/g)].flatMap(({ index: end }) =>
      this.values.flatMap((value): TextRange[] => {
        for (let length = value.length - 1; length > 2; length--) {
          const mayMatch = value[length - 1] === text[end - 1];
          if (mayMatch && text.endsWith(value.slice(0, length), end)) return [[end - length, end]];
        }
        return [];
      }),
    );
  }
}

/** Hides what has the form of a secret, where no values are known. */
export function hideSecrets(text: string): string {
  return new Secrets().hide(text);
}

/** The names of the variables in a text. */
export function findVariableNames(text: string): string[] {
  return Array.from(text.matchAll(REFERENCE), ([, name = '']) => name);
}

/** A log is searched line by line, and a pattern has a greatest length. */
function splitValue(value: string): string[] {
  if (value.includes(LEFT_OUT)) return [];
  const lines = value.match(new RegExp(`[^\\r\\n]{1,${MAX_VALUE_LENGTH}}`, 'g')) ?? [];
  return lines.map((line) => line.trim()).filter((line) => /[^"\\]/.test(line));
}

/** Vdbench drops a double quote, and Markdown and a shell put a backslash before a sign. */
function toPattern(value: string): string {
  const escape = (signs: string): string => signs.replace(/[\\\][^-]/g, '\\$&');
  return value
    .replace(/["\\]+|[ -/:-@[-^`{-~]/g, (sign) => {
      if (/^["\\]/.test(sign)) return String.raw`["\\]{0,${2 * sign.length}}`;
      return String.raw`\\?[${escape(SPELLINGS.find((pair) => pair.includes(sign)) ?? sign)}]`;
    })
    .replaceAll('_', String.raw`\\?_`);
}

/** Not inside a longer word or number, except after a flag as in `-pword`, and not as a name. */
function toWordPattern(value: string): RegExp {
  const kindOf = (character = ''): string | undefined =>
    [String.raw`\d`, '[a-zA-Z]'].find((kind) => new RegExp(kind).test(character));
  const [first, last] = [kindOf(value[0]), kindOf(value.at(-1))];
  const before = first ? String.raw`(?:(?<!${first}|--|\$)|(?<=[ [][-}][a-zA-Z]))` : '';
  return new RegExp(`${before}${toPattern(value)}${last ? `(?!${last}|=)` : ''}`, 'g');
}

/** `offset` is where `text` begins, if it is a part of a longer one. */
function findAll(patterns: readonly RegExp[], text: string, offset = 0): TextRange[] {
  return patterns
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .map(({ 0: found, index }) => [offset + index, offset + index + found.length]);
}

/** Ranges that touch become one, also with an earlier mark, so hiding twice changes nothing. */
function replaceRanges(text: string, ranges: readonly TextRange[]): string {
  if (ranges.length === 0) return text;
  const marks = findAll([/\[left out\]/g], text);
  const parts: string[] = [];
  let done = 0;
  for (const [start, end] of [...ranges, ...marks].toSorted(([a], [b]) => a - b)) {
    if (start > done || parts.length === 0) parts.push(text.slice(done, start), LEFT_OUT);
    done = Math.max(done, end);
  }
  return parts.join('') + text.slice(done);
}
