import { FIO_LIMITS } from '../limits';

export type Variables = Readonly<Record<string, string>>;

export interface VariableUse {
  readonly name: string;
  /** Of `${name}` in the text. */
  readonly start: number;
  readonly end: number;
}

/** What fio replaces by figures of the machine that it runs on. */
export const MACHINE_KEYWORDS: Readonly<Record<string, string>> = {
  $pagesize: 'the size of a memory page',
  $mb_memory: 'the size of the memory in MiB',
  $ncpus: 'the number of processors',
};

export const MACHINE_KEYWORD = /\$(?:pagesize|mb_memory|ncpus)/;

const NO_USES: readonly VariableUse[] = [];

export function findVariableUses(text: string): readonly VariableUse[] {
  if (!text.includes('${')) return NO_USES;
  const uses: VariableUse[] = [];
  for (let start = text.indexOf('${'); start >= 0 && start < FIO_LIMITS.lineBytes;) {
    const end = text.indexOf('}', start) + 1;
    if (end === 0) break;
    uses.push({ name: text.slice(start + 2, end - 1), start, end });
    start = text.indexOf('${', end);
  }
  return uses;
}

export function lookUp(variables: Variables, name: string): string | undefined {
  return Object.hasOwn(variables, name) ? variables[name] : undefined;
}

/** Replaces each variable once. One without a value stays as it is written. */
export function substitute(
  text: string,
  uses: readonly VariableUse[],
  variables: Variables,
): string {
  let result = '';
  let from = 0;
  for (const { name, start, end } of uses) {
    if (result.length > FIO_LIMITS.lineBytes) break;
    result += text.slice(from, start) + (lookUp(variables, name) ?? text.slice(start, end));
    from = end;
  }
  return result + text.slice(from);
}

export function isVariableName(name: string): boolean {
  return /^[a-z_]\w*$/i.test(name);
}
