import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { measure, sweep } from '#test/support/drive';
import { allTests, describeNeeding } from '#test/support/needs';
import { openWorkbench, PATIENTLY } from '#test/support/workbench';

const PROFILE = `sd=sd1,lun=a.dat,size=4m,openflags=o_direct
wd=w,sd=sd1,xfersize=8k,rdpct=70

rd=first,wd=w,iorate=100,elapsed=2

rd=second,wd=w,iorate=200,elapsed=600
`;

const BUILTIN = { targets: { local: { kind: 'local', engine: 'builtin' } } };

describeNeeding(codeServer, 'The results panel', () => {
  it('charts a run as it goes, turns into its record, and leads to its rds', async () => {
    const place = bench({ 'p.vdb': PROFILE, 'benchlens.json': BUILTIN });
    const running = place.start(['run', 'p.vdb']);
    const workbench = await openWorkbench(place);
    const { panel } = workbench;
    await workbench.open(place.path('p.vdb'));
    await workbench.sees('figures', /● .*IOPS/);
    await workbench.page.getByRole('button', { name: 'Show Charts' }).click();

    const live = panel.getByRole('region', { name: 'Now running' });
    await expect.poll(() => live.innerText(), PATIENTLY).toMatch(/second \(2 of 2\) · \d+ IOPS/);
    await expect.poll(() => live.locator('canvas').count(), PATIENTLY).toBe(3);
    await panel.locator('#points').getByRole('button', { name: 'first' }).click();
    await workbench.sees('.active-line-number', /^4$/);
    await workbench.screenshot('panel');

    await place.start(['cancel']);
    await running;
    await live.waitFor({ state: 'detached' });
    const row = panel.locator('#points tbody tr', { hasText: 'second' });
    await expect.poll(() => row.innerText(), PATIENTLY).toMatch(/cut short/);
    expect(await panel.locator('#point h3').innerText()).toBe('first');
    await row.click();
    await workbench.sees('.active-line-number', /^6$/);

    await workbench.clickLens('Smoke test');
    await expect.poll(() => panel.locator('header').innerText(), PATIENTLY).toMatch(/smoke test/);
  });

  it.runIf(allTests)('swaps sides, survives a reload, and tells of deleted results', async () => {
    const text = sweep('4k,64k', '1,4,16', '100');
    const place = bench({ 'p.vdb': text });
    const [, older, newer] = ['old', 'new', 'new'].map(
      (label) => measure(place.folder, text, { label }).id,
    );
    const remove = (id) => rmSync(place.path(`.benchlens/results/${id}`), { recursive: true });
    const workbench = await openWorkbench(place);
    const { panel, page } = workbench;
    const shows = (selector, pattern) =>
      expect.poll(() => panel.locator(selector).first().innerText(), PATIENTLY).toMatch(pattern);
    await workbench.open(place.path('p.vdb'));
    await workbench.command('BenchLens: Compare Results');
    await workbench.pick(/^new/);
    await workbench.sees('.quick-input-title', /^Compare new/);
    await workbench.pick(/^old/);
    await shows('h1', /^new\b.* old$/);
    await panel.locator('.heat button').nth(1).click();
    await panel.getByRole('button', { name: 'Swap Sides' }).click();
    await shows('h1', /^old\b.* new$/);

    remove(older);
    await workbench.reload();
    await shows('h1', /^old\b.* new$/);
    await shows('#point h3', /xfersize=4k threads=4/);
    await shows('.notice', /^1 of the 3 results that were shown here has been deleted/);
    remove(newer);
    await shows('main', /^The result with the label "new" has been deleted/);

    await page.locator('.tab', { hasText: 'p.vdb' }).first().click();
    await workbench.command('BenchLens: Show History');
    await page.locator('.tab.active', { hasText: 'History' }).waitFor();
    await page.locator('.tab', { hasText: 'Results' }).click({ button: 'middle' });
    await panel.getByLabel('Point').selectOption({ index: 2 });
    const chosen = await panel.locator('#conclusion h2').textContent();
    await workbench.reload();
    await expect.poll(() => panel.locator('#conclusion h2').textContent(), PATIENTLY).toBe(chosen);
  });
});
