// Stores of 5,000 and 20,000 records, and one that two processes write to while they are killed.
import { cpSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { it } from 'vitest';
import { rdHover } from '#report/markdown/hover';
import { compareWithBaseline } from '#results/compare/baseline';
import { findBaseline } from '#results/compare/sides';
import { matchResults } from '#results/match';
import { RecordCache } from '#results/store/recordCache';
import { Store } from '#results/store';
import { DIRECT, noiseFrom, simulated } from '#test/support/simulated';
import { planned } from '#test/support/records';
import { writeAndKill } from '#test/support/writers';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { openWorkbench } from '#test/support/workbench';

const TEXT = `${DIRECT}\nwd=w,sd=sd1\nrd=depth,wd=w,iorate=max,elapsed=30,forthreads=(1-8,d)\n`;

it('5,000 records', async () => {
  const place = bench({ 'p.vdb': TEXT });
  fill(new Store(place.folder), 5000, (index) => `build ${Math.floor(index / 3)}`);
  const delays = monitorEventLoopDelay({ resolution: 1 });
  const cache = new RecordCache(new Store(place.folder), { changed() {}, failed: console.error });
  delays.enable();
  const readingMs = await timed(() => (cache.refresh(), cache.settled()));
  await new Promise((resolve) => setTimeout(resolve, 5));
  delays.disable();

  // This is the hover after an edit, which matches the plan anew. Any other only formats.
  const plan = planned(TEXT);
  const hovers = [];
  for (let round = 0; round < 21; round++)
    hovers.push(await timed(() => hover(plan, cache.records)));
  console.log(
    `Reading ${cache.records.length} records: ${Math.round(readingMs)} ms in the background`,
  );
  console.log(`  longest wait for other work: ${Math.round(delays.max / 1e6)} ms`);
  console.log(`  match, baseline and hover: ${summary(hovers)}; the target is 50 ms`);

  if (!codeServer.isThere) return;
  console.log(`  activation in VS Code with them: ${await activationIn(place)}`);
  console.log(`  and with no records: ${await activationIn(bench({ 'p.vdb': TEXT }))}`);
});

it('20,000 records', async () => {
  const place = bench({
    'usage.cjs': "process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))",
  });
  const store = new Store(place.folder);
  fill(store, 200, (index) => 'AB'[index % 2]);
  // A record takes its id from its folder, and a copy is much quicker than a synced write.
  for (const id of store.listIds()) {
    for (let copy = 1; copy < 100; copy++)
      cpSync(store.folderOf(id), store.folderOf(`${id}-${copy}`), { recursive: true });
  }
  const env = { NODE_OPTIONS: '--require ./usage.cjs' };
  for (const command of ['compare A B', 'report A B --out r.html', 'results --format json']) {
    const { stderr, exitCode } = await place.start(command.split(' '), { env, stdout: 'ignore' });
    const { userCPUTime, maxRSS } = JSON.parse(stderr.split('\n').at(-1));
    const usage = `${(userCPUTime / 1e6).toFixed(1)} s of user CPU, ${Math.round(maxRSS / 1024)} MiB`;
    console.log(`${command} at 20,000 records: exit ${exitCode}, ${usage}`);
  }
});

it('two writers', async () => {
  const { folder } = bench();
  const record = simulated(TEXT, () => ({ iops: 1000 }));
  const ids = await writeAndKill(
    folder,
    record,
    Array.from({ length: 50 }, (_, ms) => ms),
  );
  const store = new Store(folder);
  const lost = ids.filter((id) => store.get(id)?.points.length !== record.points.length);
  const { errors } = store.list();
  console.log(
    `100 kills of two writers: ${ids.length} records, ${lost.length} lost, ${errors.length} damaged`,
  );
});

function fill(store, count, labelOf) {
  const normal = noiseFrom(1);
  const plan = planned(TEXT);
  for (let index = 0; index < count; index++) {
    const record = simulated(plan, ({ loops }) => ({
      iops: loops.threads * (9000 + 90 * normal()),
    }));
    store.create(record, { sources: plan.sources, label: labelOf(index) });
    if (index === 0) store.setBaseline(record);
  }
}

function hover(plan, records) {
  const [result] = matchResults(plan, records, { profile: 'p.vdb', target: undefined });
  return rdHover(
    result,
    Date.now(),
    compareWithBaseline(result, findBaseline(records, 'p.vdb'), records),
  );
}

async function activationIn(place) {
  const workbench = await openWorkbench(place);
  await workbench.open(place.path('p.vdb'));
  await workbench.sees('.codelens-decoration', /Run all/);
  await workbench.page.setViewportSize({ width: 1280, height: 1600 });
  await workbench.command('Developer: Show Running Extensions');
  const [, time] = await workbench.sees(
    '.runtime-extensions-editor',
    /BenchLens[^]*?Activation: (\d+)ms/,
  );
  await workbench.page.close();
  return `${time} ms`;
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function summary(times) {
  const sorted = times.map(Math.round).toSorted((a, b) => a - b);
  return `${sorted[sorted.length >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`;
}
