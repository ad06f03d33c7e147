import { counted, durationText, listed, sizeText } from '../../../server/src/common/words';
import type { Named, Plan, Run, Write } from '../../../server/src/plan';
import { IO_TESTS, ioTestOf } from '../../../server/src/plan';
import { tableAsText } from './table';
import { loopsText, valueText } from './values';

const WRITE_WORDS: Readonly<Record<Write['kind'], string>> = {
  data: 'written by the workloads',
  create: 'filled first, if missing or short',
  format: 'overwritten or deleted first',
  side: 'gets a marker, journal or control file',
  scratch: 'gets scratch files',
};

/** The whole plan, for the command line and the editor's preview. */
export function planText({ runs, writes, commands }: Plan): string {
  const points = tableAsText({
    header: ['#', 'Run', 'Loops', 'Rate', 'Time', 'Workloads'],
    rows: runs.map((run, index) => [
      String(index + 1),
      run.rd,
      loopsText(run.loops),
      valueText('rate', run.parameters.rd.iorate ?? run.parameters.rd['fwdrate'] ?? 'max'),
      run.elapsed === null ? 'until done' : durationText(run.elapsed + run.warmup),
      workloadsText(run),
    ]),
    firstFigure: Infinity,
  });
  const written = writes.map(({ path, name, kind, rds }) => {
    const by = rds.length > 0 && kind !== 'scratch' ? `, by rd ${listed(rds, 'and', 4)}` : '';
    return `  ${path} (${name}): ${WRITE_WORDS[kind]}${by}`;
  });
  const executed = commands.map(({ keyword, command }) => `  ${command} (${keyword})`);
  return [
    extentText(runs),
    points,
    ['Writes:', ...(written.length > 0 ? written : ['  nothing'])].join('\n'),
    ['Executes:', ...(executed.length > 0 ? executed : ['  nothing'])].join('\n'),
  ].join('\n\n');
}

/** "5 points · 2 min 40 s": how long a person waits, so with the pauses between the runs. */
export function extentText(runs: readonly Run[]): string {
  if (runs.some(({ parameters }) => parameters.rd['scratch'] !== undefined))
    return molproExtent(runs);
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

function workloadsText({ kind, parameters: { rd, wds, sds, fwds = [], fsds = [] } }: Run): string {
  if (rd['scratch'] !== undefined) {
    const keys = ['length', 'transfer', 'seeks', 'jobs', 'scratch', 'cache'];
    const given = keys.filter((key) => rd[key] !== undefined);
    return given.map((key) => `${key}=${valueText(key, rd[key])}`).join(' ');
  }
  if (kind === 'format') return `format=${valueText('format', rd['format'])} on ${namesText(fsds)}`;
  const threads = listed([...new Set(sds.map((sd) => String(sd.threads)))], 'or', 3);
  const workloads = [...wds, ...fwds].map(({ name, sds: onSds, fsds: onFsds, ...settings }) => {
    const targets = [onSds ?? onFsds ?? []].flat().map(String);
    const values = Object.entries(settings).map(
      ([key, value]) => `${key}=${valueText(key, value)}`,
    );
    return `${name} on ${listed(targets, 'and', 3)}: ${values.join(' ')}`;
  });
  return listed(workloads, '+', 4) + (sds.length > 0 ? `; ${threads} threads per sd` : '');
}

function namesText(named: readonly Named[]): string {
  return listed(
    named.map(({ name }) => name),
    'and',
    3,
  );
}
