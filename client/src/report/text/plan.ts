import { groupBy, sumBy } from '#common/lists';
import type { Plan, Run, Write } from '#common/plan';
import type { Directives } from '#common/plan/directives';
import { planSeconds, pointSeconds } from '#common/plan/duration';
import { loopsText } from '#common/plan/valueText';
import { spanKey } from '#common/span';
import { tableAsText } from '#common/table';
import { counted, durationText, listed, listUnder, paragraphs } from '#common/words';
import { adapterFor, adapterForPoint, describePoint } from '#languages';
import type { ClientAdapter } from '#languages/adapter';

const WRITE_WORDS: Readonly<Record<Write['kind'], string>> = {
  data: 'written by the workloads',
  create: 'filled with data first, if it is missing or too short',
  format: 'overwritten or deleted first',
  side: 'a marker, journal or control file is written',
  scratch: 'scratch files are written',
};

/** The whole plan, for the command line and the editor's preview. */
export function planText(plan: Plan): string {
  const { runs, commands, unlisted = [], variables, rdDirectives } = plan;
  const adapter = adapterFor(plan);
  const written = describeWrites(plan, adapter);
  const refused = unlisted.map(
    ({ name, reason, rd }) => `${name}, in ${adapter.definitionTitle(rd)}: ${reason}`,
  );
  const executed = commands.map(({ keyword, command }) => `${command} (${keyword})`);
  const values = Object.entries(variables).map(([name, value]) => `$${name} = ${value}`);
  const numbered = runs.map((run, index) => ({ run, number: index + 1 }));
  return paragraphs([
    [extentText(runs, rdDirectives)],
    listUnder('Variables', values),
    listUnder('Storage', adapter.planStorage?.(plan) ?? []),
    ...[...groupBy(numbered, ({ run }) => run.definition)].map(([rd, own]) =>
      runLines(
        adapter,
        rd,
        own,
        rdDirectives?.find((directives) => directives.rd === rd),
      ),
    ),
    listUnder('Writes', written.length > 0 ? written : ['nothing']),
    listUnder('Executes', executed.length > 0 ? executed : ['nothing']),
    listUnder('Why BenchLens cannot run this', refused),
  ]);
}

/** Many paths that one line treats alike share a row. */
function describeWrites(plan: Plan, adapter: ClientAdapter): string[] {
  const withHosts = adapter.planPaths?.(plan);
  const alike = groupBy(plan.writes, (write) =>
    write.detail === undefined
      ? write
      : `${spanKey(write.span)} ${write.detail} ${write.rds.join()}`,
  );
  return [...alike.values()].flatMap((own) =>
    own.slice(0, 1).map(({ name, kind, detail = WRITE_WORDS[kind], rds }) => {
      const who =
        own[0]?.detail === undefined
          ? `rd ${listed(rds, 'and', 4)}`
          : listed(
              rds.map((rd) => adapter.definitionTitle(rd)),
              'and',
              4,
            );
      const by = rds.length > 0 && kind !== 'scratch' ? `, by ${who}` : '';
      return `${listed(
        own.map((write) => withHosts?.(write.name, write.path) ?? write.path),
        'and',
        3,
      )} (${name}): ${detail}${by}`;
    }),
  );
}

/** "5 points · 2 min 40 s": how long a person waits, so with the pauses between the runs. */
export function extentText(runs: readonly Run[], rdDirectives: readonly Directives[] = []): string {
  const custom = runs[0] && adapterForPoint(runs[0]).customResults;
  if (custom) return custom.extentText(runs);
  const points = runs.filter(({ kind }) => kind === 'measure').length;
  const seconds = planSeconds(runs, rdDirectives) - (runs.at(-1)?.pause ?? 0);
  const isOpenEnded = runs.some(({ elapsed }) => elapsed === null);
  if (isOpenEnded && seconds === 0) return `${counted(points, 'point')} · until done`;
  const time = isOpenEnded ? `at least ${durationText(seconds)}` : durationText(seconds);
  return `${counted(points, 'point')} · ${isOpenEnded ? '' : timeQualifier(runs, rdDirectives)}${time}`;
}

export function wallClockSeconds(
  runs: readonly Pick<Run, 'elapsed' | 'warmup' | 'pause'>[],
): number {
  const all = sumBy(runs, (run) => (run.elapsed ?? 0) + run.warmup + run.pause);
  return all - (runs.at(-1)?.pause ?? 0);
}

/** What all points of an rd have in common, and then a row for each. */
function runLines(
  adapter: ClientAdapter,
  rd: string,
  own: readonly { run: Run; number: number }[],
  directives: Directives | undefined,
): string[] {
  const rows = own.map(({ run, number }) => {
    const { name = run.rd, rate = 'max' } = adapter.planRow?.(run) ?? {};
    return [
      String(number),
      [name === rd ? '' : name, loopsText(run.loops)].join(' ').trim(),
      directives?.search && run.kind === 'measure' ? 'searched' : rate,
      timeText(run, directives),
    ];
  });
  const hasPoints = rows.some(([, point]) => point !== '');
  const shown = (cells: readonly string[]): string[] =>
    cells.filter((_, at) => hasPoints || at !== 1);
  const header = shown(['#', 'Point', 'Rate', 'Time']);
  const table = tableAsText({ header, rows: rows.map(shown), firstFigure: Infinity });
  const measured = own.map(({ run }) => run).filter(({ kind }) => kind === 'measure');
  const workloads = adapter.planWorkloads(measured);
  return listUnder(adapter.definitionTitle(rd), [
    ...workloads,
    ...(directives ? describeDirectives(directives) : []),
    ...table.split('\n'),
  ]);
}

/** A search has no upper bound, since noisy storage needs more trials. */
function timeQualifier(runs: readonly Run[], rdDirectives: readonly Directives[]): string {
  const measured = runs.filter(({ kind }) => kind === 'measure');
  const names = new Set(measured.map(({ definition }) => definition));
  const own = rdDirectives.filter(({ rd }) => names.has(rd));
  if (own.some(({ search }) => search)) return 'about ';
  const mayEndEarly =
    own.some(({ steady }) => steady) || measured.some((run) => describePoint(run).mayEndEarly);
  return mayEndEarly ? 'up to ' : '';
}

function timeText(run: Run, directives: Directives | undefined): string {
  if (run.elapsed === null) return 'until done';
  const seconds = pointSeconds({ ...run, pause: 0 }, directives);
  return timeQualifier([run], directives ? [directives] : []) + durationText(seconds);
}

function describeDirectives({ isPreparation, require, steady, search }: Directives): string[] {
  const join = (conditions: Directives['require']): string =>
    conditions.map(({ text }) => text).join(', ');
  const tracked = steady?.tracked.map((loops) => loopsText(loops)).join('; ') ?? '';
  const figure = { iops: 'IOPS', throughput: 'throughput', mean: 'mean latency' };
  return [
    isPreparation && 'This is preparation, so its figures are not compared.',
    steady &&
      `Repeats for up to ${counted(steady.rounds, 'round')}, until steady in the ${figure[steady.figure]} of ${tracked || 'each point'}`,
    search && `Searches for the highest rate with ${join(search)}`,
    require.length > 0 && `Requires ${join(require)}`,
  ].filter((line) => typeof line === 'string');
}
