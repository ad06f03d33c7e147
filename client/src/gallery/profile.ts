import { suffixedSize } from '#common/words';
import { parseSize, validatePlace, validateSize } from './answers';
import type { Template } from './templates';

const MIB = 1024 ** 2;

/** What is left out stays as the sample has it. */
export interface Answers {
  readonly place?: string | undefined;
  readonly size?: string | undefined;
}

export function validateAnswers({ place, size }: Answers, template: Template): string | undefined {
  return (
    (place === undefined ? undefined : validatePlace(place)) ??
    (size === undefined ? undefined : validateSize(size, template))
  );
}

/** The sample with its data in the user's place, and no larger than the user's size. */
export function fillTemplate(template: Template, sample: string, answers: Answers): string {
  const problem = validateAnswers(answers, template);
  if (problem !== undefined) throw new Error(problem);
  const { place = '', size } = answers;
  const bytes = size === undefined ? undefined : parseSize(size);
  // The size goes first, since a place may hold anything that looks like a keyword.
  const sized = bytes === undefined ? sample : applySize(sample, template, bytes);
  return place === '' || place === '.' ? sized : applyPlace(sized, place);
}

function applySize(sample: string, template: Template, bytes: number): string {
  const items = new RegExp(`(?<=^[^#\\n].*[, ](?:${template.scaled.join('|')})=)\\w+`, 'gm');
  return sample.replace(items, (value) => {
    const own = parseSize(value);
    const scaled = ((own ?? Number(value)) / template.bytes) * bytes;
    if (own === undefined) return String(Math.floor(scaled));
    return suffixedSize(Math.floor(scaled / MIB) * MIB);
  });
}

function applyPlace(sample: string, place: string): string {
  // A quote does not protect the character after it, and a first parenthesis would open a list.
  const folder = /^[ ,=('‘“-]/.test(place) ? `./${place}` : place;
  const separator = /^([a-z]:|\\\\)/i.test(folder) && !folder.includes('/') ? '\\' : '/';
  const prefix = folder.endsWith(separator) ? folder : folder + separator;
  return sample.replace(/(?<=,(?:lun|anchor)=)[\w.-]+|^!io_test .*/gm, (found) =>
    found.startsWith('!') ? `${found}, scratch="${folder}"` : quoted(prefix + found),
  );
}

function quoted(path: string): string {
  return /^[\w./\\:-]+$/.test(path) ? path : `"${path}"`;
}
