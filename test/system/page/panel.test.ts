import { afterAll, beforeAll, expect, it } from 'vitest';
import { buildReport } from '#report/model';
import { buildTimeSeries } from '#report/model/pointViews';
import { withQualityWarnings } from '#results/quality';
import { browser, openPanel, startBrowser } from '#test/support/browser';
import { driveRecord, sweep } from '#test/support/drive';
import { describeNeeding } from '#test/support/needs';

const RECORD = withQualityWarnings(driveRecord(sweep('4k,64k,1m', '1,4,16,32', '100,0')));
const PATIENTLY = { timeout: 30_000 };

function viewMessage(record, generation = 1) {
  const { view } = buildReport({ sides: [{ name: 'A', records: [record] }], profiles: [] });
  return { type: 'view', generation, view };
}

/** The colour at a place in a chart, as shares of its width and height. */
function colourAt(canvas, [x, y]) {
  const pixelOf = (element, [across, down]) => [
    ...element.getContext('2d').getImageData(across * element.width, down * element.height, 1, 1)
      .data,
  ];
  return canvas.evaluate(pixelOf, [x, y]);
}

describeNeeding(browser, "The panel's page", () => {
  let started;
  beforeAll(async () => (started = await startBrowser()), 120_000);
  afterAll(() => started?.close(), 120_000);

  async function shown(record = RECORD) {
    const panel = await openPanel(started);
    await panel.post(viewMessage(record));
    const { page } = panel;
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const tabTo = async (selector) => {
      for (let stops = 0; (await page.locator(`${selector}:focus`).count()) === 0; stops++) {
        if (stops > 30) throw new Error(`Tab does not reach ${selector}.`);
        await press('Tab');
      }
    };
    const sees = (selector, pattern) =>
      expect.poll(() => page.locator(selector).first().innerText(), PATIENTLY).toMatch(pattern);
    const lastSent = async () => (await panel.sent()).at(-1);
    return { ...panel, press, tabTo, sees, lastSent };
  }

  it('can be used with the keyboard alone', async () => {
    const { press, tabTo, sees, lastSent, faults } = await shown();
    await press('Tab', 'Enter');
    expect(await lastSent()).toEqual({ type: 'save' });

    await tabTo('[aria-label=rdpct] input');
    await press('ArrowLeft');
    await sees('.maps figcaption', 'IOPS at rdpct=0');
    await press('ArrowRight');
    await sees('.maps figcaption', 'IOPS at rdpct=100');
    await tabTo('.heat button');
    await press('End', 'ArrowLeft', 'Enter');
    await sees('#point h3', 'sweep xfersize=1m threads=16 rdpct=100');
    expect((await lastSent()).point).toMatch(/^sweep xfersize=1m threads=16 rdpct=100/);

    await tabTo('.choice > input');
    await press('0', '.', '1');
    await sees('.knees', /Within 0.1 ms[^]*xfersize=4k.*threads=16.*threads=16[^]*1m.*no point/);
    expect(await lastSent()).toEqual({ type: 'limit', ms: 0.1 });
    await tabTo('.curve .canvas');
    await press('ArrowRight', 'ArrowRight', 'ArrowDown', 'Enter');
    await sees('.curve .readout', /^xfersize=64k threads=4 · [\d.]+k IOPS · [\d.]+ ms · knee$/);
    await sees('#point h3', 'sweep xfersize=64k threads=4 rdpct=100');

    await tabTo('#points th:nth-child(2) button');
    await press('Enter', 'Enter');
    await tabTo('#points td button');
    await press('Home');
    await sees('#points tbody tr', /^sweep xfersize=1m threads=\d+ rdpct=0/);
    await tabTo('#point .canvas');
    await press('Home');
    await sees('#point .readout', /^1 s · \d+ IOPS · warm-up$/);
    expect(faults).toEqual([]);
  });

  it("gives a clicked point's quality warning, with evidence and remedy", async () => {
    const { page, sees, lastSent } = await shown();
    await page.getByRole('radio', { name: 'all' }).click();
    await page.locator('.heat .warned').click();
    await sees('.warning', /^not steady.*IOPS ranged from[^]*Remedy: Precondition/);
    await page.getByRole('radio', { name: 'sd', exact: true }).click();
    await page.locator('#points tbody td', { hasText: 'nvme' }).first().click();
    expect((await lastSent()).point).toMatch(/^sweep xfersize=4k threads=1 rdpct=100/);
  });

  it('reads, opens and zooms its charts with the mouse', async () => {
    const { page, sees, lastSent, faults } = await shown();
    const at = async (selector, across, down) => {
      await page.locator(selector).first().scrollIntoViewIfNeeded();
      const { x, y, width, height } = await page.locator(selector).first().boundingBox();
      return [x + across * width, y + down * height];
    };
    await page.mouse.click(...(await at('.curve .u-over', 0.02, 0.02)));
    expect((await lastSent()).point).toMatch(/^sweep xfersize=1m threads=32 rdpct=100/);

    await page.mouse.move(...(await at('#point .u-over', 0.5, 0.5)));
    await sees('#point .readout', /^9 s · /);
    await page.mouse.down();
    await page.mouse.move(...(await at('#point .u-over', 0.95, 0.5)), { steps: 3 });
    await page.mouse.up();
    const middle = async () => {
      await page.mouse.move(...(await at('#point .u-over', 0.5, 0.5)), { steps: 2 });
      return page.locator('#point .readout').first().innerText();
    };
    await expect.poll(middle, PATIENTLY).toMatch(/^13 s · /);
    await page.keyboard.press('-');
    await expect.poll(middle, PATIENTLY).toMatch(/^9 s · /);
    expect(faults).toEqual([]);
  });

  it('follows a run, and keeps the selection, the order and the focus', async () => {
    const { page, post, sees, faults } = await shown({
      ...RECORD,
      points: RECORD.points.slice(0, 5),
    });
    const live = (intervals) => {
      const series = buildTimeSeries(intervals, { intervalSec: 1, most: 100 });
      return post({ type: 'live', live: { progress: 'sweep (6 of 24)', source: 'fio', series } });
    };
    await live([]);
    await expect.poll(() => page.locator('#live canvas').count(), PATIENTLY).toBe(3);
    await page.getByRole('button', { name: 'Latency', exact: true }).click();
    await page.locator('#points td button', { hasText: 'threads=4 rdpct=0' }).click();

    // Three of these six intervals are the warm-up.
    await live(RECORD.points[5].intervals.slice(0, 6));
    const canvas = page.locator('#live canvas').first();
    await expect
      .poll(async () => (await colourAt(canvas, [0.21, 0.13]))[3], PATIENTLY)
      .toBeGreaterThan(0);
    expect((await colourAt(canvas, [0.85, 0.78]))[3]).toBe(0);

    await post(viewMessage(RECORD));
    await post({ type: 'live' });
    await sees('#points tbody tr', /^sweep xfersize=1m threads=32 rdpct=0/);
    await sees('#point h3', 'sweep xfersize=4k threads=4 rdpct=0');
    await sees(':focus', 'sweep xfersize=4k threads=4 rdpct=0');
    expect(await page.locator('#live').count()).toBe(0);

    await post(viewMessage(RECORD, 2));
    await sees('#points tbody tr', /^sweep xfersize=4k threads=1 rdpct=100/);
    expect(faults).toEqual([]);
  });

  it('keeps a latency limit while a run goes on, and drops it for another result', async () => {
    const { page, post, sees } = await shown();
    const limit = page.getByLabel('Limit on mean latency');
    await limit.fill('0.1');
    await post(viewMessage(RECORD));
    await sees('.knees', /Within 0.1 ms mean latency/);
    await post(viewMessage(RECORD, 2));
    await expect.poll(() => limit.inputValue(), PATIENTLY).toBe('');
    expect(await page.locator('.knees').first().innerText()).not.toContain('Within');
  });

  it('paints its charts again when the theme changes', async () => {
    const { page } = await shown();
    const picture = () =>
      page
        .locator('#point canvas')
        .first()
        .evaluate((canvas) => canvas.toDataURL());
    const light = await picture();
    await page.evaluate(() => document.body.classList.add('vscode-dark'));
    await expect.poll(async () => (await picture()) === light, PATIENTLY).toBe(false);
  });
});
