// Plans, set-ups and replays for the engines' tests. Nothing here starts a process.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { PointCollector } from '#run/collector';
import { createJob } from '#run/job';
import { analyse } from '#server/languages/vdbench/analyse';
import { buildPlan } from '#server/languages/vdbench/planning/plan';

export const MIB = 1024 ** 2;

export const PROBE = {
  host: 'lab',
  platform: 'linux',
  os: 'Linux 6.8.0 x86_64',
  runsFolder: '/runs',
  devices: [],
  programs: {
    vdbench: { path: '/tools/vdbench', version: '5.04.07' },
    java: { path: '/jdk/bin/java', version: '17.0.2' },
    fio: { path: '/tools/fio', version: '3.33' },
  },
};

export function probeWith(programs) {
  return { ...PROBE, programs: { ...PROBE.programs, ...programs } };
}

export function planFor(text, { includes = {}, variables } = {}) {
  const source = (path, content) => ({ path, text: content, encoding: 'utf-8' });
  const exists = (path) => posix.basename(path) in includes;
  const read = (path) =>
    exists(path)
      ? source(path, includes[posix.basename(path)])
      : { cause: 'missing', reason: 'does not exist' };
  const files = { read, exists, list: () => [] };
  const { plan, obstacles } = buildPlan(
    analyse(source('/bench/p.vdb', text), { files, variables }),
  );
  if (!plan) throw new Error(obstacles.map(({ message }) => message).join('\n'));
  return plan;
}

export function jobFor(text, options = {}) {
  return createJob(planFor(text, options), options.request ?? {}, options.finished);
}

/** Every lun is a whole file of its size, or of 64 MiB, unless `luns` says otherwise. */
export function setupOf(job, { luns = {}, folder = '/runs/1', base = '/bench' } = {}) {
  const sds = job.runs.flatMap(({ parameters }) => parameters.sds);
  const entries = sds.map(({ lun, size = 64 * MIB }) => {
    const isWritten = job.plan.writes.some(({ path, kind }) => path === lun && kind === 'data');
    const path = posix.resolve(base, lun);
    return [lun, { path, kind: 'file', size, isWritten, ...luns[lun] }];
  });
  return { job, probe: PROBE, folder, base, luns: Object.fromEntries(entries) };
}

export function setupFor(text, options = {}) {
  return setupOf(jobFor(text, options), options);
}

/** The points and problems of a run with this log and these reports. */
export function replay(engine, setup, log, outputs = new Map()) {
  const read = engine.reader(setup);
  const collector = new PointCollector(setup);
  for (const event of log.split(/\r?\n/).flatMap((line) => read(line))) collector.take(event);
  const heard = { points: collector.points, problems: collector.problems, outputs };
  return engine.readReports?.(heard, setup) ?? heard;
}

export function textIn(folder, name) {
  return existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '';
}

export function reportsIn(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith('.html'));
  return new Map(names.map((name) => [name, textIn(folder, name)]));
}

/** The text that a problem underlines. */
export function underlined({ span }, text) {
  return span && text.split('\n')[span.line - 1].slice(span.column - 1, span.endColumn - 1);
}

export function refusalOf(action) {
  try {
    action();
  } catch (error) {
    if (error.problems) return error.problems[0];
    throw error;
  }
  throw new Error('Nothing was refused.');
}
