import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { browser, openReport, startBrowser } from '#test/support/browser';
import { bench } from '#test/support/cli';
import { measure, sweep, week } from '#test/support/drive';
import { describeNeeding, ROOT } from '#test/support/needs';

const SMALL = sweep('4k,16k,64k', '1,4,16,32', '100,70,0');
const ONE = sweep('4k', '1', '100');

describe('benchlens report', () => {
  it('writes the latest result, with a sheet beside it, and may do so again', async () => {
    const place = bench();
    measure(place.folder, ONE);
    const { id } = measure(place.folder, ONE);
    await place.start(['report', '--out', 'r.html']);
    const { answer, exitCode } = await place.json('report', '--out', 'r.html');
    expect([exitCode, answer.files, answer.records]).toEqual([0, ['r.html', 'r.csv'], [id]]);
    expect(readFileSync(place.path('r.csv'), 'utf8')).toContain(id);
  });

  it("leaves other people's files alone, and refuses wrong usage", async () => {
    const place = bench({ 'budget.csv': 'mine', 'summary.html': 'mine' });
    measure(place.folder, ONE, { label: 'A' });
    const [beside, alone, ...refused] = await Promise.all(
      [
        ['--out', 'budget.html'],
        ['--out', 'alone.csv'],
        ['--out', 'summary.html'],
        ['--out', 'r.pdf'],
        ['--out', 'missing/r.html'],
        ['B', '--out', 'r.html'],
      ].map((words) => place.start(['report', ...words])),
    );
    expect([beside.exitCode, alone.exitCode]).toEqual([0, 0]);
    expect(beside.stderr).toMatch(/A CSV file was not written: budget\.csv was not replaced/);
    expect(refused.map(({ exitCode }) => exitCode)).toEqual([2, 2, 2, 2]);
    expect(refused[3].stderr).toMatch(/The known labels are: A/);
    for (const name of ['budget.csv', 'summary.html']) {
      expect(readFileSync(place.path(name), 'utf8')).toBe('mine');
    }
    expect(existsSync(place.path('alone.html'))).toBe(false);
  });

  it('masks hosts in the page and the sheet', async () => {
    const targets = { lab1: { kind: 'ssh', host: 'me@gatekeeper' } };
    const place = bench({ 'benchlens.json': { targets } });
    const text = `* through gatekeeper\n${ONE.replace('/mnt/test', '/mnt/lab1')}`;
    measure(place.folder, text, { warnings: ['lab1.storage.example.com was busy.'] });
    await place.start(['report', '--out', 'r.html', '--mask-hosts']);
    const [html, csv] = ['r.html', 'r.csv'].map((name) => readFileSync(place.path(name), 'utf8'));
    expect(html + csv).not.toMatch(/lab1|gatekeeper|example\.com/);
    expect(html).toContain('lun=/mnt/host-1/drive.dat');
    expect(csv).toContain('fio 3.33 on host-1');
  });
});

describeNeeding(browser, 'A report in Chromium', () => {
  let started;
  beforeAll(async () => (started = await startBrowser()), 120_000);
  afterAll(() => started?.close(), 120_000);

  async function reported(place, words, options) {
    await place.start(['report', ...words, '--out', 'r.html']);
    return openReport(started, place.path('r.html'), options);
  }

  it('answers the question first, offline, on screen and on paper', async () => {
    const place = bench();
    week(place.folder, { whole: SMALL });
    const words = ['firmware A', 'firmware B', '--latency-limit', '0.2'];
    const { page, faults } = await reported(place, words, { offline: true });
    expect(await page.locator('h2').allTextContents()).toEqual([
      'Conclusion',
      'Charts',
      'One point in detail',
      'Regressions',
      'Warnings and notes',
      'Set-up',
      'Profile',
      'All points',
    ]);
    const { answer } = await place.json('compare', 'firmware A', 'firmware B');
    expect(await page.locator('#conclusion').textContent()).toContain(answer.conclusion);
    expect(await page.locator('#regressions tbody tr').first().innerText()).toMatch(
      /64k threads=32 rdpct=100\s+worse/,
    );
    expect(await page.locator('pre').first().textContent()).toBe(SMALL);
    expect(await page.locator('.heat').count()).toBe(3);
    await expect.poll(() => page.locator('canvas').count()).toBe(9 + 5);
    expect(await page.locator('.knees').first().innerText()).toMatch(/within 0.2 ms/);

    await page.locator('.heat button').first().click();
    expect(await page.locator('.point h3').innerText()).toBe('sweep xfersize=4k threads=1 rdpct=0');

    // The width of A4 inside its margins.
    await page.emulateMedia({ media: 'print' });
    await page.setViewportSize({ width: 695, height: 1000 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(695);
    expect(await page.locator('.controls:visible').count()).toBe(0);
    expect(faults).toEqual([]);
  });

  it('has the same words and tables without scripts, and no controls', async () => {
    const place = bench();
    week(place.folder, { whole: SMALL });
    const words = ['firmware A', 'firmware B', '--latency-limit', '0.2'];
    const { page: live } = await reported(place, words);
    const { page, faults } = await openReport(started, place.path('r.html'), {
      javaScriptEnabled: false,
    });
    const parts = 'header, #conclusion, table:not(.point table), #notes, pre';
    const texts = await page.locator(parts).allTextContents();
    expect(texts).toEqual(await live.locator(parts).allTextContents());
    expect(await page.locator('.curve').first().innerText()).toMatch(
      /^xfersize=4k rdpct=0\s+IOPS at the knee\s+Most IOPS within 0.2 ms/,
    );
    expect([await page.locator('input, select, .chart').count(), faults]).toEqual([0, []]);
  });

  it('keeps names and labels as text, with scripts and without', async () => {
    const markup = '</script><!--<img src=x onerror=alert(1)>"&amp;';
    const place = bench();
    const text = `* ${markup}\n${ONE}`;
    measure(place.folder, text, { label: markup, target: markup, warnings: [markup] });
    for (const javaScriptEnabled of [true, false]) {
      const { page, faults } = await reported(place, [markup], { javaScriptEnabled });
      expect(await page.title()).toBe(`${markup}: p.vdb`);
      expect(await page.locator('pre').textContent()).toBe(text);
      expect(await page.locator('main').innerText()).toMatch(
        /Conclusion\s+The point .sweep .* measured 1[\d.]+k IOPS/i,
      );
      expect([await page.locator('img').count(), faults]).toEqual([0, []]);
    }
  });

  it("shows where the time of Molpro's steps went", async () => {
    const place = bench();
    await place.start(['import', `${ROOT}/test/data/molpro/steps.out`]);
    const { page, faults } = await reported(place, []);
    expect(await page.locator('.lead').innerText()).toBe(
      'The job took 64.5 s, of which it waited 21.4 s.',
    );
    expect(await page.locator('.bars').innerText()).toMatch(/^UCCSD\(T\)-F\s+60 s/);
    expect(faults).toEqual([]);
  });
});
