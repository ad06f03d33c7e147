// From a stored record of 86,400 intervals to its charts on the screen, in the panel's own page.
import { it } from 'vitest';
import { buildReport } from '#report/model';
import { readReportInput } from '#report/model/input';
import { Store } from '#results/store';
import { openPanel, startBrowser } from '#test/support/browser';
import { bench } from '#test/support/cli';
import { measure } from '#test/support/drive';

const ROUNDS = 7;

const DAY = `sd=s,lun=a.dat,size=100g,openflags=o_direct
wd=w,sd=s,rdpct=70
rd=day,wd=w,iorate=max,warmup=600,elapsed=85800,interval=1
`;

it('charts a day', async () => {
  const place = bench();
  const { id } = measure(place.folder, DAY);
  const started = await startBrowser();
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { page } = await openPanel(started);
    const begun = performance.now();
    const store = new Store(place.folder);
    const sides = [{ name: id, records: [store.get(id)] }];
    const readAt = performance.now();
    const { view } = buildReport(readReportInput(store, sides));
    const message = JSON.stringify({ type: 'view', generation: 1, view });
    const viewedAt = performance.now();
    const drawn = await page.evaluate(timeToDraw, message);
    rounds.push({
      read: readAt - begun,
      view: viewedAt - readAt,
      drawn,
      'in all': viewedAt - begun + drawn,
    });
    await page.close();
  }
  await started.close();
  const medians = Object.keys(rounds[0]).map((part) => {
    const times = rounds.map((round) => Math.round(round[part])).toSorted((a, b) => a - b);
    return `${part} ${times[ROUNDS >> 1]} ms (${times[0]} to ${times.at(-1)})`;
  });
  console.log(`A day of seconds in the panel: ${medians.join(', ')}`);
});

/** Until the frame after the one that has all charts in it. */
async function timeToDraw(message) {
  const frame = () => new Promise((resolve) => requestAnimationFrame(resolve));
  const begun = performance.now();
  dispatchEvent(new MessageEvent('message', { data: JSON.parse(message) }));
  while (document.querySelectorAll('canvas').length < 5) await frame();
  await frame();
  await frame();
  return performance.now() - begun;
}
