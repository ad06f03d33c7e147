// What a workload does to its storage, after the rd's overrides. The checks and the plan share this.
import type { Plain } from '#common/plan/plan';
import type { TreeShape } from '#common/plan/tree';
import {
  effectiveSettings,
  listIn,
  numberOf,
  numbersIn,
  setting,
  valueOf,
  wordsIn,
  type Definition,
  type Item,
} from './definition';
import { findHosts } from './hosts';
import { findLoop, numbersFor, type RdJob, type RdWorkload } from './jobs';
import type { Profile } from './profile';

const OTHER_DIRECT_FLAG = /^(directio|f_nocache|0x.*|\d+)$/;

/** The rd's flags replace the workload's, which replace the sd's or fsd's. */
export function flagsItem(
  rd: Definition,
  workload: Definition,
  storage: Definition,
): Item | undefined {
  return (
    setting(rd, 'openflags') ?? setting(workload, 'openflags') ?? setting(storage, 'openflags')
  );
}

export function isDirect(flags: Plain | undefined): boolean {
  return listIn(flags).some((flag) => flag === 'o_direct' || OTHER_DIRECT_FLAG.test(String(flag)));
}

/** The sizes in a value that is a size, (size,percent) pairs, or (min,max,align). */
export function sizesIn(value: Plain | undefined): number[] {
  if (typeof value === 'number') return [value];
  const numbers = numbersIn(value);
  if (numbers.length === 3) return numbers.slice(0, 2);
  return numbers.length === 1 ? numbers : numbers.filter((_, index) => index % 2 === 0);
}

export function transferSizes(job: RdJob, workload: Definition): readonly number[] {
  const loop = findLoop(job, 'xfersize');
  return loop ? numbersIn(loop.values) : sizesIn(valueOf(workload, 'xfersize'));
}

export function writesRaw(job: RdJob, wd: Definition): boolean {
  return numbersFor(job, 'rdpct', wd).some((share) => share !== 100);
}

/** The operations that an fwd performs in any run of a job. */
export function operationsOf(job: RdJob, fwd: Definition): string[] {
  const replaced = findLoop(job, 'operation')?.values ?? valueOf(job.rd, 'operations');
  return wordsIn(replaced ?? valueOf(fwd, 'operation'));
}

/** An fwd's threads are divided over its fsds, hosts and operations. */
export function countThreadGroups({ rd }: RdJob, fwd: RdWorkload, { catalogs }: Profile): number {
  const hosts = findHosts(catalogs.hd.members, fwd.definition).length;
  const operations = Math.max(1, wordsIn(valueOf(rd, 'operations')).length);
  return fwd.targets.members.length * hosts * operations;
}

export function movesData(operation: string): boolean {
  return operation === 'read' || operation === 'write';
}

const READING_OPERATIONS = new Set(['read', 'getattr', 'access', 'open', 'close', 'put', 'copy']);

export function changesFiles(job: RdJob, fwd: Definition): boolean {
  const mixesIn = numbersFor(job, 'rdpct', fwd).some((share) => share >= 0 && share < 100);
  return mixesIn || operationsOf(job, fwd).some((operation) => !READING_OPERATIONS.has(operation));
}

/** The `range` or `hotband` that applies: the wd's later one, or else the sd's range. */
export function areaItem(wd: Definition, sd: Definition): Item | undefined {
  if (!setting(wd, 'hotband')) return setting(wd, 'range') ?? setting(sd, 'range');
  return [...effectiveSettings(wd).values()].findLast(
    ({ key }) => key === 'range' || key === 'hotband',
  );
}

export function shapeOf(fsd: Definition): TreeShape {
  return {
    depth: numberOf(fsd, 'depth') ?? 1,
    width: numberOf(fsd, 'width') ?? 1,
    files: numberOf(fsd, 'files') ?? 0,
    sizes: valueOf(fsd, 'sizes'),
    isEveryLevel: valueOf(fsd, 'distribution') === 'all',
  };
}

/** Each workload's share of the run: those without a skew divide what the others leave. */
export function computeSkews(workloads: readonly Definition[]): Map<Definition, number> {
  const sharing = workloads.filter((workload) => !numberOf(workload, 'iorate'));
  const asked = sharing.map((workload) => numberOf(workload, 'skew') ?? 0);
  const left = 100 - asked.reduce((sum, skew) => sum + skew, 0);
  const unset = asked.filter((skew) => skew === 0).length;
  return new Map(sharing.map((workload, index) => [workload, asked[index] || left / unset]));
}
