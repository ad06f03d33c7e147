// Records of a made-up drive: a queue with a service time, a ceiling, and seeded noise.
import { bucketOf } from '#common/record/histogram';
import { Store } from '#results/store';
import { PointCollector, warmupIntervals } from '#run/collector';
import { createJob } from '#run/job';
import { planned } from './records';

export const SWEEP = sweep('4k,8k,16k,64k,256k,1m', '1-64,d', '100,70,0');
export const KEY_POINTS = sweep('4k,64k', '1,32', '100,70,0');

/** Small writes are faster on B, and large reads at depth slower. */
export function firmwareB({ xfersize, rdpct, threads }) {
  if (xfersize <= 16384) return 1 + 0.18 * (1 - rdpct / 100);
  return rdpct === 100 && threads >= 16 ? 0.9 : 1;
}

export function sweep(sizes, depths, mixes) {
  return `* Qualification sweep
sd=nvme,lun=/mnt/test/drive.dat,size=800g,openflags=o_direct
wd=mix,sd=nvme,seekpct=100
rd=sweep,wd=mix,iorate=max,warmup=3,elapsed=15,interval=1,
   forxfersize=(${sizes}),forthreads=(${depths}),forrdpct=(${mixes})
`;
}

let clock = Date.parse('2026-03-02T08:00:00Z');

/** A run of a profile, later than all before it. */
export function driveRecord(text, options = {}) {
  const { request = {}, factor = () => 1, seed = 1, ...fields } = options;
  const job = createJob(planned(text), request);
  const collector = new PointCollector({ job, luns: {} });
  const random = seeded(seed);
  job.runs.forEach((run, index) => {
    collector.take({ type: 'start', run: index });
    for (const interval of intervalsOf(run, factor, random)) collector.take(interval);
    collector.take({ type: 'done' });
  });
  const startedAt = new Date((clock += 7 * 3600_000));
  return {
    schema: 1,
    id: Store.newId(startedAt),
    status: 'completed',
    engine: 'fio',
    engineVersion: '3.33',
    target: 'lab1',
    environment: {
      host: 'lab1.storage.example.com',
      os: 'Linux 6.8.0',
      cpus: 32,
      memory: 2 ** 37,
      devices: [{ name: '/mnt/test/drive.dat', kind: 'file', fileSystemType: 'xfs' }],
    },
    startedAt: startedAt.toISOString(),
    language: 'vdbench',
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

/** The same, stored in a folder. */
export function measure(folder, text, { label, ...options } = {}) {
  const store = new Store(folder);
  const record = driveRecord(text, options);
  store.create(record, { sources: [{ path: 'p.vdb', text }], label });
  return store.get(record.id);
}

/** The sweep on two firmwares, with its key points three times more on each. */
export function week(folder, { whole = SWEEP, key = KEY_POINTS } = {}) {
  const request = { repeat: 3 };
  measure(folder, whole, { label: 'firmware A', seed: 1 });
  measure(folder, key, { label: 'firmware A', seed: 2, request });
  measure(folder, whole, { label: 'firmware B', seed: 3, factor: firmwareB });
  measure(folder, key, { label: 'firmware B', seed: 4, factor: firmwareB, request });
}

function* intervalsOf(run, factor, random) {
  const { wds, sds } = run.parameters;
  const [{ xfersize, rdpct }] = wds;
  const threads = sds.reduce((sum, sd) => sum + sd.threads, 0);
  const writes = 1 - rdpct / 100;
  const alone = 1000 / (0.07 + 0.04 * writes + xfersize / 2.5e6);
  const ceiling = Math.min(260_000, 3.3e9 / xfersize) / (1 + 1.4 * writes);
  const level = ((threads * alone) ** -3 + ceiling ** -3) ** (-1 / 3);
  const mean = level * factor({ xfersize, rdpct, threads }) * (1 + 0.03 * (random() - 0.5));
  const warmup = warmupIntervals(run);
  const count = (run.elapsed + run.warmup) / run.interval;
  // The write cache runs out under large writes at depth.
  const sags = rdpct === 0 && xfersize >= 2 ** 20 && threads >= 32;
  for (let number = 1; number <= count; number++) {
    const course =
      number <= warmup ? 0.6 + (0.35 * number) / warmup : sags ? 1.2 - (0.4 * number) / count : 1;
    const ios = Math.round(mean * course * run.interval * (1 + 0.04 * (random() - 0.5)));
    const shareOf = (share) =>
      countsOf(ios * share, { xfersize, rdpct, ms: (1000 * threads * run.interval) / ios });
    const split = (all) =>
      Object.fromEntries(
        all.map(({ name }, at) => [
          name,
          shareOf((2 * (at + 1)) / (all.length * (all.length + 1))),
        ]),
      );
    const whole = shareOf(1);
    // One interval stands for the distribution of them all, which is much quicker to make.
    const total = number === count ? { ...whole, histogram: histogramOf(whole, count) } : whole;
    yield {
      type: 'interval',
      number,
      seconds: run.interval,
      total,
      workloads: split(wds),
      storage: split(sds),
    };
  }
}

function countsOf(ios, { xfersize, rdpct, ms }) {
  const [reads, writes] = [(ios * rdpct) / 100, (ios * (100 - rdpct)) / 100];
  const times = { totalMs: ios * ms, readMs: reads * ms, writeMs: writes * ms };
  return { ios, bytes: ios * xfersize, reads, writes, ...times };
}

/** A bell around the mean, and a long tail. */
function histogramOf({ ios, totalMs }, intervals) {
  const middle = bucketOf((totalMs / ios) * 0.93e6);
  const entries = Array.from({ length: 200 }, (_, at) => {
    const away = at - 45;
    const share = Math.exp(-((away / 14) ** 2)) / 25 + (away > 0 ? Math.exp(-away / 24) / 1500 : 0);
    return [middle + away, Math.round(ios * intervals * share)];
  });
  return Object.fromEntries(entries.filter(([, count]) => count > 0));
}

export function seeded(seed) {
  let state = seed * 7919;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}
