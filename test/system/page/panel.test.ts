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
    await sees('.knees', /within 0.1 ms[^]*xfersize=4k.*threads=16.*threads=16[^]*1m.*no point/);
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
    await sees('.warning', /^not steady.*IOPS ranged from[^]*What to do: Lengthen/);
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
    await sees('.knees', /Most IOPS within 0.1 ms/);
    await post(viewMessage(RECORD, 2));
    await expect.poll(() => limit.inputValue(), PATIENTLY).toBe('');
    expect(await page.locator('.knees').first().innerText()).not.toContain('within');
  });

  it('comes back after a reload with its choices, unless it is given another subject', async () => {
    const { page, post, sees, lastSent } = await shown();
    await page.getByRole('radio', { name: 'Throughput' }).click();
    await page.getByLabel('Limit on mean latency').fill('0.1');
    await page.getByRole('button', { name: 'Latency', exact: true }).click();
    await page.locator('#points td button', { hasText: '64k threads=4 rdpct=0' }).click();
    await page.reload();
    await post(viewMessage(RECORD));
    await sees('#point h3', 'sweep xfersize=64k threads=4 rdpct=0');
    await sees('.maps figcaption', 'Throughput at rdpct=0');
    await sees('#points tbody tr', /^sweep xfersize=1m threads=32 rdpct=0/);
    await expect.poll(lastSent, PATIENTLY).toEqual({ type: 'limit', ms: 0.1 });
    await page.reload();
    await post(viewMessage(RECORD, 2));
    await sees('.maps figcaption', 'IOPS at rdpct=100');
  });

  it('shows a clicked point at once where its details are out of sight', async () => {
    const { page, sees, faults } = await shown();
    await page.setViewportSize({ width: 600, height: 800 });
    const bar = page.getByRole('complementary', { name: 'Selection' });
    await page.locator('.heat button').first().click();
    await sees('.selection', /sweep xfersize=4k threads=1 rdpct=100\s+IOPS 13,816/);
    const { y, height } = await bar.boundingBox();
    expect(y + height).toBe(800);
    await bar.getByRole('button', { name: 'Show Details' }).click();
    await page.locator('.heat button').nth(1).click();
    await sees('.selection h3', 'sweep xfersize=4k threads=4 rdpct=100');
    await page.locator('#point h3').scrollIntoViewIfNeeded();
    await bar.waitFor({ state: 'detached' });
    expect(faults).toEqual([]);
  });

  it('labels both axes of the latency distribution, and explains the knee', async () => {
    const { page, post, sees } = await shown();
    await sees('.sweep .note', /^The knee of a curve is the point beyond which.* marked with ▼/);
    await page.evaluate(() => {
      CanvasRenderingContext2D.prototype.fillText = function (text) {
        this.canvas.dataset.texts = `${this.canvas.dataset.texts ?? ''}|${text}`;
      };
    });
    // 80% of the I/Os lie in one step, and the rest are spread over eight.
    const message = viewMessage(RECORD, 2);
    message.view.points.find(({ key }) => key === message.view.first).measured[0].histogram = [
      { fromMs: 1, toMs: 1.0905, count: 80 },
      { fromMs: 2, toMs: 4, count: 20 },
    ];
    await post(message);
    const chart = page.locator('.chart', { hasText: 'Latency distribution' }).locator('canvas');
    await expect
      .poll(() => chart.getAttribute('data-texts'), PATIENTLY)
      .toMatch(/Latency, ms.*\|0%\|.*\|(75|80)%$/);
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
