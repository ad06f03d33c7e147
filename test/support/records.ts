import { disk } from '#common/files/disk';
import { analyse } from '#server/languages/vdbench/analyse';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import { PointCollector } from '#run/collector';
import { createJob } from '#run/job';

export function planned(text) {
  const planning = buildPlan(analyse({ path: '/bench/p.vdb', text }, { files: disk }));
  if (!planning.plan) throw new Error(planning.obstacles[0].message);
  return planning.plan;
}

let clock = Date.parse('2026-01-01T00:00:00Z');

/** A record of a profile or a plan, later than all before it, in which each point did the next of these IOPS. */
export function recorded(text, rates, { request = {}, isCutShort = false, ...fields } = {}) {
  const job = createJob(typeof text === 'string' ? planned(text) : text, request);
  const collector = new PointCollector({ job, luns: {} });
  rates.forEach((iops, run) => {
    const { wds, sds } = job.runs[run].parameters;
    const parts = { workloads: sharedOut(iops, wds), storage: sharedOut(iops, sds) };
    collector.take({ type: 'start', run });
    for (const number of [1, 2]) {
      collector.take({ type: 'interval', number, seconds: 1, total: countsOf(iops), ...parts });
    }
    if (!isCutShort || run < rates.length - 1) collector.take({ type: 'done' });
  });
  const startedAt = new Date((clock += 60_000)).toISOString();
  return {
    schema: 1,
    id: String(clock),
    status: isCutShort ? 'cancelled' : 'completed',
    engine: 'fio',
    engineVersion: '3.33',
    target: 'local',
    environment: {},
    startedAt,
    profile: 'p.vdb',
    variables: {},
    request,
    plannedPoints: job.runs.length,
    approximations: [],
    warnings: [],
    problems: [],
    points: collector.points,
    ...fields,
  };
}

/** In the ratio 1 : 2 : 3, so that no two definitions have the same figure. */
function sharedOut(iops, definitions) {
  const whole = (definitions.length * (definitions.length + 1)) / 2;
  return Object.fromEntries(
    definitions.map(({ name }, index) => [name, countsOf((iops * (index + 1)) / whole)]),
  );
}

function countsOf(ios) {
  const totalMs = ios / 4;
  return { ios, bytes: ios * 4096, reads: ios, writes: 0, totalMs, readMs: totalMs, writeMs: 0 };
}
