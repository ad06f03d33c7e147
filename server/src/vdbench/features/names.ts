// What a definition may be called, and how names are written in a reference.
import type { Kind } from '../keywords/keyword';
import { OPERATIONS } from '../keywords/types/file';
import { label, type Definition } from '../model/definition';
import { systemOf } from '../model/hosts';
import type { Profile } from '../model/profile';
import { anyNumber } from '../syntax/numbers';

const RESERVED: Readonly<Partial<Record<Kind, RegExp>>> = {
  hd: /^fileserver$/,
  sd: /^(concat|single|range|setsof.*)$/i,
  fwd: /^(format|journal_recovery)$/i,
  rd: /^journal_recovery$/,
};

const LONGEST_VALIDATED_NAME = 8;

/** Why a definition cannot take a name. */
export function objectionTo(
  name: string,
  definition: Definition,
  kind: Kind,
  { catalogs, validation }: Profile,
): string | undefined {
  if (!/^\w[\w.-]*$/.test(name)) return 'Use letters, digits, _, - and . in a name.';
  if (anyNumber(name) !== undefined) return `Vdbench would read ${name} as a number.`;
  if (isReserved(name, kind)) return `${name} has a meaning of its own in Vdbench.`;
  if (validation && kind.endsWith('sd') && name.length > LONGEST_VALIDATED_NAME) {
    return `With data validation, the name has at most ${LONGEST_VALIDATED_NAME} characters.`;
  }
  const others = catalogs[kind].members.filter((other) => other !== definition);
  const namesake = others.find((other) => other.name.toLowerCase() === name.toLowerCase());
  if (namesake) return `${label(namesake)} exists already.`;
  const machine = kind === 'hd' && others.find((other) => systemOf(other) === name);
  return machine ? `${name} is the system of ${label(machine)}.` : undefined;
}

/** A hyphen needs quotes only in a list, where it is the range sign. */
export function quotedName(name: string, place: 'alone' | 'in a list'): string {
  const separators = place === 'alone' ? /[ ,=]/ : /[ ,=-]/;
  return separators.test(name) ? `"${name}"` : name;
}

/** List entries for names. Runs such as sd1, sd2, sd3 become ranges, which keeps a list short. */
export function listEntries(names: readonly string[], kind: Kind): string[] {
  const hasRanges = kind !== 'hd' && kind !== 'rg';
  const runs: string[][] = [];
  for (const name of names) {
    const run = runs.at(-1);
    if (run && hasRanges && name === successorOf(run.at(-1) ?? '')) run.push(name);
    else runs.push([name]);
  }
  return runs.flatMap((run) =>
    run.length > 2 ? `${run[0]}-${run.at(-1)}` : run.map((name) => quotedName(name, 'in a list')),
  );
}

function isReserved(name: string, kind: Kind): boolean {
  // In a list, `d` is a step, and a name that begins a line with `eof` ends the file.
  if (/^(default$|d$|eof)/i.test(name) || RESERVED[kind]?.test(name)) return true;
  return kind === 'fwd' && OPERATIONS.some(({ word }) => word === name.toLowerCase());
}

/** A padded number has none, since a range drops the zeros. */
function successorOf(name: string): string | undefined {
  const [, stem, number] = /^([a-z_](?:[\w.]*[a-z_.])?)(0|[1-9]\d{0,8})$/i.exec(name) ?? [];
  return stem === undefined ? undefined : `${stem}${Number(number) + 1}`;
}
