// The `memory` and `file` cards.
import { nearest } from '#common/nearest';
import { replacement, type FindingDetails } from '#server/languages/shared/findings';
import { listed, shortened } from '#common/words';
import type { MolproReporter } from '../findings';
import type { InputModel } from '../model/input';
import { parseAmounts, parseNumber, WORD_BYTES, type MemoryAmount } from '../model/memory';
import { splitFields, wordSpan, type InputCard } from '../syntax/card';
import { spanBetween, spanOf, type TextSlice } from '../syntax/slice';
import { FILE_STATUSES, MEMORY_NAMES } from '../keywords/options';

export function checkResources(input: InputModel, report: MolproReporter): void {
  let hasFile = false;
  for (const [index, card] of input.cards.entries()) {
    if (card.kind !== 'command' || (card.word !== 'memory' && card.word !== 'file')) continue;
    // In a command's braces these words are its directives, and a variable can stand for anything.
    if (input.owners.has(card) || card.text.includes('$')) continue;
    if (isCutByBrace(card, input.cards[index + 1])) continue;
    if (card.word === 'file') {
      hasFile = true;
      checkFile(card, input, report);
      continue;
    }
    checkMemory(card, input, report);
    if (hasFile) report.add('late-memory', wordSpan(card), "Put 'memory' before any 'file' card.");
  }
}

/** As in a template's `memory,{words},m`. */
function isCutByBrace({ start, text }: InputCard, next: InputCard | undefined): boolean {
  return next?.kind === 'open' && next.start === start + text.length;
}

function checkMemory(card: InputCard, input: InputModel, report: MolproReporter): void {
  const amounts = parseAmounts(card);
  if (amounts.length === 0) {
    report.add(
      'bad-memory',
      wordSpan(card),
      'The amount of memory is missing. Write it as in memory,500,m.',
    );
  }
  for (const [index, amount] of amounts.slice(0, MEMORY_NAMES.length + 1).entries()) {
    const { name, value } = amount;
    if (name && !MEMORY_NAMES.includes(name.text.toLowerCase())) {
      const message = `The known names are ${listed(MEMORY_NAMES)}.`;
      report.add('bad-memory', spanOf(name), message, suggest(name, MEMORY_NAMES));
    } else if (name && !value) {
      report.add('bad-memory', spanOf(name), `The amount is missing after ${name.text}=.`);
    } else if (value && (name !== undefined || index === 0) && !isAmount(value, name, input)) {
      const message = `'${shortened(value.text)}' is not a valid amount of memory. Use a positive number, as in memory,500,m.`;
      report.add('bad-memory', spanOf(value), message);
    } else checkUnit(amount, report);
  }
}

function isAmount({ text }: TextSlice, name: TextSlice | undefined, input: InputModel): boolean {
  const amount = parseNumber(text);
  if (amount === undefined) return couldBeNumber(text, input);
  return name ? amount >= 0 : amount > 0;
}

function checkUnit({ value, unit }: MemoryAmount, report: MolproReporter): void {
  if (!value || !unit || /^([kmg]|[kmg]?w(ords?)?)$/i.test(unit.text)) return;
  const span = spanOf(unit);
  const letter = unit.text.charAt(0);
  if (!/[kmg]/i.test(letter)) {
    const message = `'${shortened(unit.text)}' is not a valid unit. Use k, m or g.`;
    report.add('bad-memory', span, message, { write: 'm' });
    return;
  }
  const amount = parseNumber(value.text);
  const both = spanBetween(value.source, value.start, unit.start + unit.text.length);
  const converted = `${(amount ?? 0) / WORD_BYTES},${letter}`;
  const meansBytes = amount !== undefined && /^.i?b/i.test(unit.text);
  const fixes = [
    meansBytes
      ? replacement(`Change to ${converted}, if you meant bytes`, both, converted)
      : undefined,
    replacement(`Change to ${letter}, if you meant words`, span, letter),
  ];
  const message = `Molpro counts memory in words of ${WORD_BYTES} bytes, not in bytes. Use the unit k, m or g.`;
  report.add('bad-memory', span, message, { severity: 'warning', fixes });
}

function checkFile(card: InputCard, input: InputModel, report: MolproReporter): void {
  const fields = splitFields(card);
  const [number, name, status] = fields;
  if (fields.some(({ text }) => text === '=')) return;
  if (!number || !isFileNumber(number.text, input)) {
    const message = 'A file card begins with a number from 1 to 9, as in file,2,name.wfu.';
    report.add('bad-file-card', number ? spanOf(number) : wordSpan(card), message);
    return;
  }
  const forbidden = /[/()[\]?*]/.exec(name?.text ?? '')?.[0];
  if (!name || forbidden !== undefined) {
    const message = name
      ? `A file name cannot contain '${forbidden}'.`
      : 'The file name is missing. Write it as in file,2,name.wfu.';
    report.add('bad-file-card', spanOf(name ?? card), message, { severity: 'warning' });
  }
  if (status && !FILE_STATUSES.some((known) => known.startsWith(status.text.toLowerCase()))) {
    const message = `The status must be ${listed(FILE_STATUSES, 'or')}.`;
    report.add('bad-file-card', spanOf(status), message, suggest(status, FILE_STATUSES));
  }
}

function isFileNumber(text: string, input: InputModel): boolean {
  const number = parseNumber(text);
  return number === undefined ? couldBeNumber(text, input) : number >= 1 && number < 10;
}

/** An expression, or a variable that the input sets or that a file which is not here may set. */
function couldBeNumber(text: string, { variables, references }: InputModel): boolean {
  if (/[-+*/^(]/.test(text) || variables().has(text.toLowerCase())) return true;
  return /^[a-z]\w*$/i.test(text) && references.some(({ file }) => !file);
}

/** Versions differ in the words that they know, so an unknown one is no certain failure. */
function suggest(field: TextSlice, known: readonly string[]): FindingDetails {
  return { severity: 'warning', write: nearest(field.text, known) };
}
