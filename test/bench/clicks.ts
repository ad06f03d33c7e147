// In real VS Code: from a click on Run to the first write, and from Cancel to the last process.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { it } from 'vitest';
import { bench } from '#test/support/cli';
import { profile } from '#test/support/profiles';
import { openWorkbench } from '#test/support/workbench';

const ROUNDS = 7;

for (const engine of ['builtin', 'fio']) {
  it(engine, async () => {
    const text = profile({
      sd: 'lun=a.dat,size=16m,openflags=o_direct',
      wd: 'rdpct=0',
      rd: 'iorate=max,elapsed=600',
    });
    const targets = { local: { kind: 'local', engine } };
    const place = bench({ 'p.vdb': text, 'benchlens.json': { targets } });
    await place.start(['run', 'p.vdb', '--smoke']);
    const workbench = await openWorkbench(place);
    await workbench.open(place.path('p.vdb'));
    await workbench.sees('.statusbar', /local · (fio|built-in) \d/);
    const changedAt = () => statSync(place.path('a.dat')).mtimeMs;

    const [starts, stops] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      await sleep(4000);
      const before = changedAt();
      starts.push(await timed(workbench.clickLens('Run all'), () => changedAt() !== before));
      await workbench.sees('figures', /● .*IOPS/);
      stops.push(await timed(workbench.clickLens('Cancel'), () => place.processes().length === 0));
    }
    console.log(
      `${engine}: first write after ${summary(starts)}, no process after ${summary(stops)}`,
    );
  });
}

async function timed(click, hasHappened) {
  const clickedAt = await click;
  while (!hasHappened()) await sleep(5);
  return performance.now() - clickedAt;
}

function summary(times) {
  const sorted = times.map(Math.round).toSorted((a, b) => a - b);
  return `${sorted[sorted.length >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`;
}
