import { groupedBy } from '#common/lists';
import { counted, durationText, listed, sizeText } from '#common/words';
import type { Named, Plan, Run, Settings, Write } from '#common/plan';
import { IO_TESTS, ioTestOf, treeBytes, treeShapeOf } from '#common/plan';
import { tableAsText } from '#common/table';
import { loopsText, valueText } from '#common/plan/valueText';

const WRITE_WORDS: Readonly<Record<Write['kind'], string>> = {
  data: 'written by the workloads',
  create: 'filled first, if missing or short',
  format: 'overwritten or deleted first',
  side: 'gets a marker, journal or control file',
  scratch: 'gets scratch files',
};

const IO_TEST_KEYS = ['length', 'transfer', 'seeks', 'jobs', 'scratch', 'cache'];

/** The whole plan, for the command line and the editor's preview. */
export function planText({ runs, writes, commands, variables }: Plan): string {
  const written = writes.map(({ path, name, kind, rds }) => {
    const by = rds.length > 0 && kind !== 'scratch' ? `, by rd ${listed(rds, 'and', 4)}` : '';
    return `${path} (${name}): ${WRITE_WORDS[kind]}${by}`;
  });
  const executed = commands.map(({ keyword, command }) => `${command} (${keyword})`);
  const values = Object.entries(variables).map(([name, value]) => `$${name} = ${value}`);
  const numbered = runs.map((run, index) => ({ run, number: index + 1 }));
  const blocks = [
    [extentText(runs)],
    section('Variables', values),
    section('Storage', storageLines(runs)),
    ...[...groupedBy(numbered, ({ run }) => run.definition)].map(([rd, own]) => runLines(rd, own)),
    section('Writes', written.length > 0 ? written : ['nothing']),
    section('Executes', executed.length > 0 ? executed : ['nothing']),
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** "5 points · 2 min 40 s": how long a person waits, so with the pauses between the runs. */
export function extentText(runs: readonly Run[]): string {
  if (runs.some(({ parameters }) => parameters.rd.scratch !== undefined)) return molproExtent(runs);
  const points = runs.filter(({ kind }) => kind === 'measure').length;
  const seconds = waitingSeconds(runs);
  const isOpenEnded = runs.some(({ elapsed }) => elapsed === null);
  const time = isOpenEnded ? `${durationText(seconds)} and more` : durationText(seconds);
  return `${counted(points, 'point')} · ${time}`;
}

export function waitingSeconds(runs: readonly Pick<Run, 'elapsed' | 'warmup' | 'pause'>[]): number {
  const all = runs.reduce((sum, run) => sum + (run.elapsed ?? 0) + run.warmup + run.pause, 0);
  return all - (runs.at(-1)?.pause ?? 0);
}

/** An I/O test takes as long as its bytes do. */
function molproExtent(runs: readonly Run[]): string {
  const tests = runs.flatMap(({ parameters }) => ioTestOf(parameters) ?? []);
  const written = tests.filter(({ test }) => test === 'SW');
  const bytes = written.reduce((sum, { length, jobs }) => sum + length * jobs, 0);
  return tests.length === 0 ? 'the whole job' : `${IO_TESTS.join(', ')} · ${sizeText(bytes)}`;
}

function section(title: string, entries: readonly string[]): string[] {
  return entries.length === 0 ? [] : [`${title}:`, ...entries.map((entry) => `  ${entry}`)];
}

function storageLines(runs: readonly Run[]): string[] {
  const lines = runs.flatMap(({ parameters: { sds, fsds = [], targets = [] } }) => [
    ...sds.map(({ name, lun, size, openflags }) => {
      const flags = openflags.length > 0 ? valueText('openflags', openflags) : 'buffered';
      return `sd=${name}: ${lun}, ${size === undefined ? 'all of it' : sizeText(size)}, ${flags}`;
    }),
    ...[...fsds, ...targets].map((fsd) => {
      const limit = Number(fsd.totalsize) > 0 ? Number(fsd.totalsize) : Infinity;
      const bytes = Math.min(limit, treeBytes(treeShapeOf(fsd)));
      return `fsd=${fsd.name}: ${fsd.anchor}, a tree of ${sizeText(bytes)}`;
    }),
  ]);
  return [...new Set(lines)];
}

/** What all points of an rd have in common, and then a row for each. */
function runLines(rd: string, own: readonly { run: Run; number: number }[]): string[] {
  const rows = own.map(({ run, number }) => {
    const { iorate, fwdrate, format } = run.parameters.rd;
    const what = run.kind === 'format' ? `format=${valueText('format', format)}` : run.rd;
    return [
      String(number),
      [what === rd ? '' : what, loopsText(run.loops)].join(' ').trim(),
      valueText('rate', iorate ?? fwdrate ?? 'max'),
      run.elapsed === null ? 'until done' : durationText(run.elapsed + run.warmup),
    ];
  });
  const hasPoints = rows.some(([, point]) => point !== '');
  const shown = (cells: readonly string[]): string[] =>
    cells.filter((_, at) => hasPoints || at !== 1);
  const header = shown(['#', 'Point', 'Rate', 'Time']);
  const table = tableAsText({ header, rows: rows.map(shown), firstFigure: Infinity });
  const measured = own.map(({ run }) => run).filter(({ kind }) => kind === 'measure');
  const isMolpro = own.some(({ run }) => run.parameters.rd.scratch !== undefined);
  return section(isMolpro ? rd : `rd=${rd}`, [...workloadLines(measured), ...table.split('\n')]);
}

function workloadLines(runs: readonly Run[]): string[] {
  const tests = runs.map(({ parameters }) => parameters.rd).filter((rd) => 'scratch' in rd);
  if (tests.length > 0) return [commonSettings(tests, IO_TEST_KEYS)];
  const all = runs.flatMap(({ parameters: { wds, fwds = [] } }): Named[] => [...wds, ...fwds]);
  const workloads = [...groupedBy(all, ({ name }) => name)].map(([name, versions]) => {
    const targets = new Set(versions.flatMap(({ sds, fsds }) => sds ?? fsds ?? []).map(String));
    const keys = Object.keys(versions[0] ?? {}).filter((key) => !/^(name|f?sds)$/.test(key));
    return `${name} on ${listed([...targets], 'and', 3)}: ${commonSettings(versions, keys)}`;
  });
  const threads = [
    ...new Set(runs.flatMap(({ parameters }) => parameters.sds.map((sd) => sd.threads))),
  ];
  if (threads.length === 0 || runs.some(({ loops }) => 'threads' in loops)) return workloads;
  const amounts = listed(threads.map(String), 'or', 3);
  return [...workloads, `${amounts} ${amounts === '1' ? 'thread' : 'threads'} for each sd`];
}

/** One that differs between the points comes from a loop, and stands in their rows. */
function commonSettings(versions: readonly Settings[], keys: readonly string[]): string {
  const texts = keys.flatMap((key) => {
    const values = new Set(versions.map((settings) => valueText(key, settings[key])));
    return values.size === 1 && versions[0]?.[key] !== undefined ? `${key}=${[...values][0]}` : [];
  });
  return texts.join(' ');
}
