// Records of made-up devices, through the real planner, collector and verdicts.
import { bucketOf } from '#common/record/histogram';
import { withQualityWarnings } from '#results/quality';
import { PointCollector } from '#run/collector';
import { createJob } from '#run/job';
import { planned, recorded } from './records';

export const DIRECT = 'sd=sd1,lun=a.dat,size=1g,openflags=o_direct';

/** `device(run, interval)` gives the figures of each interval. Without a latency, the queue is full. */
export function simulated(text, device, { request = {}, ...fields } = {}) {
  const plan = typeof text === 'string' ? planned(text) : text;
  const job = createJob(plan, request);
  const collector = new PointCollector({ job, luns: {} });
  job.runs.forEach((run, index) => {
    if (run.kind === 'format') return;
    collector.take({ type: 'start', run: index });
    for (let number = 1; number <= run.elapsed + run.warmup; number++) {
      const { cpuPct, workloads, hosts, operations, ...figures } = device(run, number);
      const each = (parts) =>
        parts &&
        Object.fromEntries(Object.entries(parts).map(([name, own]) => [name, countsOf(own, run)]));
      const parts = {
        workloads: each(workloads),
        hosts: each(hosts),
        operations: each(operations),
      };
      const total = countsOf(figures, run);
      collector.take({ type: 'interval', number, seconds: 1, total, cpuPct, ...parts });
    }
    collector.take({ type: 'done' });
  });
  return withQualityWarnings({
    ...recorded(plan, [], { request }),
    points: collector.points,
    ...fields,
  });
}

/** Normal deviates from a seed. */
export function noiseFrom(seed) {
  let state = seed;
  const uniform = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

function countsOf(figures, { parameters: { sds, wds } }) {
  const threads = sds.reduce((sum, sd) => sum + sd.threads, 0) || 1;
  const { iops: ios, readPct = wds[0]?.rdpct ?? 100, latencyMs = (1000 * threads) / ios } = figures;
  const { tailMs = 2 * latencyMs } = figures;
  const totalMs = ios > 0 ? ios * latencyMs : 0;
  const share = readPct / 100;
  const histogram = { [bucketOf(latencyMs * 1e6)]: 0.9 * ios, [bucketOf(tailMs * 1e6)]: 0.1 * ios };
  return {
    ios,
    bytes: ios * (wds[0]?.xfersize ?? 4096),
    reads: ios * share,
    writes: ios * (1 - share),
    totalMs,
    readMs: totalMs * share,
    writeMs: totalMs * (1 - share),
    histogram: ios > 0 ? histogram : undefined,
  };
}
