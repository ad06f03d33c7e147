// What the engines that reproduce Vdbench's raw workloads have in common.
import { sumBy, uniqueBy } from '#common/lists';
import type { Span } from '#common/span';
import type { Plain, Plan, Run, SdParameters, Settings, WdParameters } from '#common/plan';
import { valueText } from '#common/plan/valueText';
import { relativeRate } from '#common/plan/rates';
import type { Point, Problem } from '#common/record';
import { sizeText } from '#common/words';
import { findSpan, refusal, type Job, type JobRun } from '../job';
import type { Lun, Setup } from './engine';

export const PAGE = 4096;
export const DEFAULT_HIT_AREA = 1024 * 1024;

/** The parameters that an engine honours, each with a test of its value. All others it refuses. */
export type Capabilities = Readonly<
  Record<'general' | 'rd', ValueTests> & Partial<Record<'wd' | 'sd' | 'fwd' | 'fsd', ValueTests>>
>;

type ValueTests = Readonly<Record<string, (value: Plain) => boolean>>;

export function always(): boolean {
  return true;
}

export function isPositive(value: Plain): boolean {
  return typeof value === 'number' && value > 0 && Number.isFinite(value);
}

export function isSingleRate(rate: Plain): boolean {
  return isPositive(rate) || /^(max|curve|[\d.]+%( of curve)?)$/.test(String(rate));
}

/** Whether these are all among the open flags that Linux has. */
export function areLinuxFlags(flags: Plain): boolean {
  return [flags].flat().every((flag) => /^(o_direct|o_[dr]?sync|fsync)$/.test(String(flag)));
}

export function unsupportedText(engineTitle: string, what: string): string {
  return `${engineTitle} does not support ${what}. Change the profile, or run it with Vdbench.`;
}

/** One problem for each place in the profile that asks for something outside `capabilities`. */
export function findUnsupportedSettings(
  { plan, runs }: Job,
  capabilities: Capabilities,
  engineTitle: string,
): Problem[] {
  const problems = new Map<string, Problem>();
  for (const run of runs) {
    const add = (section: string, name: string, key: string, what: string): void => {
      const id = `${section} ${name} ${key}`;
      if (problems.has(id) || problems.size >= 20) return;
      const message = unsupportedText(engineTitle, what);
      const span = settingSpan(plan, run, section, name, key);
      problems.set(id, { code: 'unsupported', message, span });
    };
    const check = (section: keyof Capabilities, name: string, settings: Settings): void => {
      for (const [key, value] of Object.entries(settings)) {
        if (key === 'name' || value === undefined || capabilities[section]?.[key]?.(value))
          continue;
        const keyword = key === 'operations' ? 'operation' : key;
        add(section, name, keyword, `${keyword}=${valueText(key, value)}`);
      }
    };

    const { rd, wds, sds, fsds, fwds = [], targets = [], hds, general } = run.parameters;
    if (fsds && !capabilities.fsd) {
      add('fsd', fsds[0]?.name ?? '', '', 'file system workloads');
      break;
    }
    if (hds) add('hd', hds[0]?.name ?? '', '', 'these hd definitions');
    check('general', '', general ?? {});
    // The client does the search, and gives the engine only trials.
    check('rd', run.definition, { ...rd, search: undefined });
    for (const wd of wds) check('wd', wd.name, wd);
    for (const sd of sds) check('sd', sd.name, sd);
    for (const fsd of [...(fsds ?? []), ...targets]) check('fsd', fsd.name, fsd);
    for (const fwd of fwds) check('fwd', fwd.name, fwd);
  }
  const [first] = runs;
  for (const { keyword, span, rd } of first ? plan.commands : []) {
    if (rd !== undefined && !runs.some(({ definition }) => definition === rd)) continue;
    const message = `${engineTitle} does not execute commands, but the profile has ${keyword}. Remove it, or run the profile with Vdbench.`;
    const isNamed = [...problems.values()].some(
      (problem) => problem.span?.line === span.line && problem.span.column === span.column,
    );
    if (!isNamed)
      problems.set(`${span.line}:${span.column}`, { code: 'unsupported', message, span });
  }
  return [...problems.values()];
}

/** The sizes that a workload transfers, each with its share from 0 to 1. */
export function transferMix({
  xfersize,
}: Pick<WdParameters, 'xfersize'>): { size: number; share: number }[] {
  if (typeof xfersize === 'number') return [{ size: xfersize, share: 1 }];
  const sizes = xfersize.filter((_, index) => index % 2 === 0);
  const shares = xfersize.filter((_, index) => index % 2 === 1);
  const total = sumBy(shares, Number);
  return sizes.map((size, index) => ({ size, share: (shares[index] ?? 0) / total }));
}

export function roundedDown(bytes: number, block: number): number {
  return Math.floor(bytes / block) * block;
}

export function rangeBeyondSd(plan: Plan, wd: WdParameters, sd: SdParameters, size: number): Error {
  const message = `The range of wd ${wd.name} goes past the end of sd ${sd.name}, which has ${sizeText(size)}. Lower range=, or use a larger sd.`;
  const [section, name] = 'range' in wd ? ['wd', wd.name] : ['sd', sd.name];
  return refusal('too-small', message, findSpan(plan, section, name, 'range'));
}

/** A rate in percent means something else, or nothing, once the run before it is left out. */
export function findMissingBaseRate({ plan, runs }: Job): Problem[] {
  const baseOf = ({ planned }: JobRun): number =>
    plan.runs.findLastIndex(({ kind }, index) => index < planned && kind === 'measure');
  const measuring = runs.filter(({ kind }) => kind === 'measure');
  const afterRounds = measuring.find(
    (run, index) => relativeRate(run) && measuring[index - 1]?.round,
  );
  if (afterRounds) {
    const message = `The rate of rd ${afterRounds.rd} is a percentage of the point before it, but that point belongs to a steady rd, whose number of rounds varies. Give it a fixed rate, or put another rd before it.`;
    return [
      {
        code: 'no-base-rate',
        message,
        span: findSpan(plan, 'rd', afterRounds.definition, 'iorate'),
      },
    ];
  }
  const baseless = measuring.find(
    (run, index) => relativeRate(run) && measuring[index - 1]?.planned !== baseOf(run),
  );
  if (!baseless) return [];
  const base = plan.runs[baseOf(baseless)];
  const message = base
    ? `The rate of rd ${baseless.rd} is a percentage of what rd ${base.rd} measures. Run the two together.`
    : `The rate of rd ${baseless.rd} is a percentage of the point before it, but it is the first point. Give it a fixed rate, or put an rd with iorate=max before it.`;
  return [
    { code: 'no-base-rate', message, span: findSpan(plan, 'rd', baseless.definition, 'iorate') },
  ];
}

/** Each point's position in the job. The fill has none. */
export function findPositions(points: readonly Point[], { runs }: Job): (number | undefined)[] {
  let next = 0;
  return points.map(({ rd, name, repeat, round, fingerprint }) => {
    if (rd === undefined) return undefined;
    const isIt = (run: JobRun): boolean =>
      run.rd === name &&
      run.repeat === repeat &&
      run.round === round &&
      run.fingerprint === fingerprint;
    for (let run = runs[next]; run && !isIt(run); run = runs[next]) next++;
    return next++;
  });
}

/** Each sd of the job once. */
export function listSds({ runs }: Job): SdParameters[] {
  const all = runs.flatMap(({ parameters }) => parameters.sds);
  return uniqueBy(all, ({ name }) => name);
}

export function findLun({ luns }: Pick<Setup, 'luns'>, sd: Pick<SdParameters, 'lun'>): Lun {
  const lun = luns[sd.lun];
  if (!lun) throw new Error(`The pre-flight has not seen ${sd.lun}.`);
  return lun;
}

export function findScratchDirectory({ directories = {} }: Setup, scratch: string): string {
  const directory = new Map(Object.entries(directories)).get(scratch);
  if (directory === undefined) throw new Error(`The pre-flight has not seen ${scratch}.`);
  return directory;
}

/** Where a setting of a run is written: on its rd, which wins, or else on the definition. */
export function settingSpan(
  plan: Plan,
  run: Run | undefined,
  section: string,
  name: string,
  key: string,
): Span | undefined {
  const rd = plan.places.find((place) => place.section === 'rd' && place.name === run?.definition);
  const own = rd?.settings[`for${key}`] ?? (key === 'openflags' ? rd?.settings[key] : undefined);
  return own ?? findSpan(plan, section, name, key) ?? rd?.span;
}

/** Every size that an `xfersize` names: its one, those of its mix, or its min, max and step. */
export function listTransferSizes({ xfersize }: Settings): number[] {
  const values = [xfersize ?? []].flat().map(Number);
  return values.filter((_, index) => values.length === 3 || index % 2 === 0);
}
