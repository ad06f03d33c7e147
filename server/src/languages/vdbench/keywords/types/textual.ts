import { nearest } from '#common/nearest';
import { listed, shortened } from '#common/words';
import type { ItemSyntax } from '#server/languages/vdbench/syntax/tree';
import type { ReportProblem, Value } from '#server/languages/vdbench/syntax/value';
import { SKIPPED, type DefinitionKind, type SuggestedValue, type ValueType } from '../keyword';

export interface Choice extends SuggestedValue {
  /** `prefix`: any beginning of the word will do. A string: any word that begins with it will. */
  readonly match?: 'prefix' | { readonly stem: string };
}

interface ChoiceOptions {
  readonly isList?: true;
  readonly ignoresCase?: true;
  /** Vdbench silently skips a number here. */
  readonly skipsNumbers?: true;
}

/** One word: a path, a label, a class. */
export function word(syntax: string): ValueType {
  return { syntax, read: (value, report) => readWord(value, report, syntax) };
}

/** Any values, which Vdbench does not check while it reads the profile. */
export function anything(syntax: string): ValueType {
  return { syntax, read: ({ words, numbers }) => (words.length > 0 ? words : numbers) };
}

export const commands: ValueType = {
  ...anything('a shell command in double quotes, or a list of them'),
  isCommand: true,
};

export function names(kind: DefinitionKind): ValueType {
  return {
    syntax: kind === 'hd' ? 'host labels' : `${kind} names, with ranges and a trailing *`,
    refersTo: kind,
    read({ item, words, numbers }, report) {
      if (words.length > 0 && numbers.length === 0) return words;
      if (item.entries.some((entry) => entry.isDash)) {
        return report(
          'invalid-range',
          'Both ends of a range must be whole names, as in (sd1-sd4).',
        );
      }
      if (words.length > 0) {
        report(
          'corrupt-list',
          `A number is not a valid name, so Vdbench reads this as (${shortened(words.join())}).`,
        );
      } else {
        report('invalid-value', `${whyNoWord(item)}, so it does not name any ${kind}.`, {
          onlyIfUsed: true,
        });
      }
      return words;
    },
  };
}

/** A list of words that counts as not given where it holds none. */
export function skippedWithoutWords(type: ValueType): ValueType {
  return {
    ...type,
    read(value, report) {
      if (value.words.length > 0) return type.read(value, report);
      report('no-effect', `${whyNoWord(value.item)}, so ${value.item.keyword}= is ignored.`);
      return SKIPPED;
    },
  };
}

/** On if the word begins with `y`, and off for anything else. */
export function yesNo({ isCaseSensitive = false, refusesOthers = false } = {}): ValueType {
  return {
    syntax: 'yes or no',
    offers: [{ word: 'yes' }, { word: 'no' }],
    read(value, report) {
      const typed = value.words[0];
      const { keyword, text } = value.item;
      const meansYes = /^(y|t|on$|enable|1$)/i.test(text);
      const write = meansYes ? 'yes' : 'no';
      const isYes = (isCaseSensitive ? /^y/ : /^y/i).test(typed ?? '');
      if (typed === undefined || (refusesOthers && !/^[yn]/i.test(typed))) {
        return report('invalid-value', `${keyword}= takes yes or no.`, { write });
      }
      if (!isYes && !/^(n|f|off$|disable)/i.test(typed)) {
        const rule = `only a value that begins with ${isCaseSensitive ? 'a lower-case ' : ''}y means yes`;
        report('switch-misread', `Vdbench reads '${shortened(typed)}' as no, because ${rule}.`, {
          write,
        });
      }
      return isYes;
    },
  };
}

export function choice(choices: readonly Choice[], options: ChoiceOptions = {}): ValueType {
  const words = choices.map((entry) => entry.word);
  return {
    syntax: options.isList ? `one or more of ${words.join(', ')}` : listed(words, 'or', 20),
    offers: choices,
    read(value, report) {
      const { item } = value;
      if (value.words.length === 0) {
        const message = `${item.keyword}= takes ${listed(words, 'or', 20)}`;
        if (!options.skipsNumbers) return report('invalid-value', `${message}.`);
        const write = item.text === '1' && words.includes('yes') ? 'yes' : undefined;
        report(
          'switch-misread',
          `${message}. Vdbench ignores a number here, so this has no effect.`,
          {
            write,
          },
        );
        return [];
      }
      const typed = options.isList ? value.words : value.words.slice(0, 1);
      if (typed.length < value.words.length) reportListIgnored(value, report);
      const chosen = typed.map((text) => choose(text, choices, value, report, options));
      if (!chosen.every((entry) => entry !== undefined)) return undefined;
      return options.isList ? chosen : chosen[0];
    },
  };
}

/** The full word of the first choice that `typed` reaches. */
export function choose(
  typed: string,
  choices: readonly Choice[],
  { item, version }: Value,
  report: ReportProblem,
  { ignoresCase }: ChoiceOptions = {},
): string | undefined {
  const text = ignoresCase ? typed.toLowerCase() : typed;
  const at = item.entries.find((entry) => entry.text === typed);
  const chosen = choices.find((entry) => matchesChoice(text, entry));
  if (!chosen) {
    const words = choices.map((entry) => entry.word);
    const message = `'${shortened(typed)}' is not a valid value for ${item.keyword}=. Use ${listed(words, 'or', 20)}.`;
    const completed = words.find((full) => full.startsWith(typed.toLowerCase()));
    const synonym = /^(true|on)$/i.test(typed) && words.includes('yes') ? 'yes' : undefined;
    const write = synonym ?? completed ?? nearest(typed, words);
    return report('invalid-value', message, { at, write });
  }
  if (chosen.since !== undefined && version < chosen.since) {
    const message = `'${chosen.word}' needs Vdbench ${chosen.since} or later, but the profile is checked against ${version}. If you use a later Vdbench, set "vdbenchVersion" in benchlens.json.`;
    return report('too-new', message, { at });
  }
  return chosen.word;
}

export function readWord(value: Value, report: ReportProblem, syntax: string): string | undefined {
  const { item, words } = value;
  const first = words[0];
  if (first === undefined) {
    return report('invalid-value', `${whyNoWord(item)}, but ${item.keyword}= takes ${syntax}.`);
  }
  if (words.length > 1) reportListIgnored(value, report);
  else warnOfOddCharacters(first, value, report);
  return first;
}

export function warnOfOddCharacters(
  text: string,
  { item, source }: Value,
  report: ReportProblem,
): void {
  const written = source.slice(item.valueStart, item.end);
  const read = `Vdbench reads this as '${shortened(text)}'`;
  if (/[[^{}]/.test(written)) {
    report(
      'odd-character',
      `${read}: it turns [ into a space, ^ into a comma, { into = and } into -.`,
    );
  } else if (/^['‘“].*['’”]$/.test(text)) {
    const write = `"${text.slice(1, -1)}"`;
    report('odd-character', `${read}, quotes included. Only straight double quotes work.`, {
      write,
    });
  } else if (/[\t\u00a0\u00ad\u2000-\u200b\u200e\u200f\u202f\u2060\u3000\ufeff，“”]/.test(text)) {
    report(
      'odd-character',
      `${read}, including a tab or a pasted character that does not separate values. Remove that character.`,
    );
  } else if (text.includes('#')) {
    report('odd-character', `${read}. A comment after a parameter needs a space before its #.`);
  }
}

function whyNoWord({ entries }: ItemSyntax): string {
  return entries.length > 0 ? 'Vdbench reads this as a number' : 'The list is empty';
}

function reportListIgnored({ item, words }: Value, report: ReportProblem): void {
  report('list-ignored', `${item.keyword}= takes one value, so only '${words[0]}' is used.`);
}

function matchesChoice(text: string, { word: full, match }: Choice): boolean {
  if (match === undefined) return text === full;
  return match === 'prefix' ? full.startsWith(text) : text.startsWith(match.stem);
}
