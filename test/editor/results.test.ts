import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Store } from '#results/store';
import { noiseFrom, simulated } from '#test/support/simulated';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding } from '#test/support/needs';
import { openWorkbench, PATIENTLY } from '#test/support/workbench';

const PROFILE = `sd=sd1,lun=a.dat,size=4m,openflags=o_direct
wd=w,sd=sd1,rdpct=70
rd=sweep,wd=w,iorate=max,elapsed=30,forxfersize=(4k-32k,d),forthreads=(1-16,d)
rd=key,wd=w,iorate=max,elapsed=30,xfersize=8k,threads=32
`;

function week(place) {
  const store = new Store(place.folder);
  const normal = noiseFrom(3);
  const firmware = (gain) => (run, interval) => {
    const { threads, xfersize } = run.loops;
    const sag = gain > 1 && threads === 16 && xfersize === 32_768 ? 1 - interval / 100 : 1;
    const iops = (gain * sag * Math.min(threads, 8) * 5e7) / (xfersize + 4096);
    return { iops: iops * (1 + 0.01 * normal()) };
  };
  return [1, 1.08].map((gain) => {
    const record = simulated(PROFILE, firmware(gain), { request: { repeat: 3 } });
    store.create(record, {
      sources: [{ path: 'p.vdb', text: PROFILE }],
      label: gain === 1 ? 'firmware A' : undefined,
    });
    return store.folderOf(record.id);
  });
}

describeNeeding(codeServer, 'The Results view', () => {
  it('labels, sets a baseline, compares and deletes, and the profile follows', async () => {
    const place = bench({ 'p.vdb': PROFILE });
    const [folderOfA, folderOfB] = week(place);
    const workbench = await openWorkbench(place);
    const { page } = workbench;
    const row = (text) => page.locator('.pane-body .monaco-list-row', { hasText: text }).first();
    const choose = async (text, action) => {
      await row(text).click({ button: 'right' });
      await page.getByRole('menuitem', { name: action }).click({ delay: 200 });
    };
    await workbench.open(place.path('p.vdb'));
    await page.locator('.activitybar [aria-label^="BenchLens"]').first().click();
    await workbench.sees(
      '.pane-body',
      /p\.vdb\s*2 results[^]*firmware A\s*peak [\d.]+k IOPS · fio/,
    );

    await choose(/^2026/, 'Label Result');
    await workbench.answer('Label 1 result', 'B $(bug) <b>');
    await choose('firmware A', 'Set as Baseline');
    await workbench.sees('.pane-body', /B \$\(bug\) <b>[^]*firmware A\s*peak \S+ IOPS · baseline/);
    await workbench.sees('figures', /3 runs · \+[78](\.\d)?% ± [\d.]+% vs baseline: better/);
    await workbench.sees('figures', /⚠ peak [^·]+ · not steady \(1 of 20\)/);
    await workbench.hover(
      'rd=sweep',
      'sweep',
      /★ [\d.]+k[^]*Compared with the baseline firmware A/,
    );
    await workbench.sees('.monaco-hover', /The rate was not steady/);
    await page.locator('.squiggly-warning').waitFor();
    await workbench.screenshot('results view');

    await workbench.command('BenchLens: Show History');
    const runs = workbench.panel.locator('#runs tbody tr');
    await expect
      .poll(() => runs.allInnerTexts(), PATIENTLY)
      .toEqual([expect.stringContaining('B $(bug) <b>'), expect.stringContaining('firmware A')]);
    expect(await workbench.panel.locator('#charts canvas').count()).toBe(2);

    await choose('firmware A', 'Delete Result');
    await workbench.sees('.monaco-dialog-box', /p\.vdb, 2026.*"firmware A" \(the baseline\)/);
    await page.keyboard.press('Escape');
    await choose('<b>', 'Delete Result');
    await workbench.clickButton('Delete');
    await expect.poll(() => existsSync(folderOfB), PATIENTLY).toBe(false);
    await expect.poll(() => runs.count(), PATIENTLY).toBe(1);
    await workbench.sees('figures', /3 runs · baseline · fio/);

    await choose('firmware A', 'Delete Result');
    await page.locator('.monaco-dialog-box').waitFor();
    await page.keyboard.press('Enter');
    await workbench.sees('.tabs-container', /Results: /);
    expect(existsSync(folderOfA)).toBe(true);

    await workbench.command('View: Close All Editors');
    await workbench.open(`${folderOfA}/profile/p.vdb`);
    await workbench.sees('.codelens-decoration', /^\s*Copy stored with a result: Open Result$/);
    expect(await page.locator('.editor-actions a[aria-label^="Run"]').count()).toBe(0);

    renameSync(place.path('p.vdb'), place.path('q.vdb'));
    await workbench.open(place.path('q.vdb'));
    await workbench.sees('figures', /3 runs · baseline · /);
    await workbench.sees('.pane-body', /^q\.vdb\s*1 result/);

    mkdirSync(place.path('lab'));
    renameSync(place.path('q.vdb'), place.path('lab/q.vdb'));
    const later = simulated(PROFILE, () => ({ iops: 1000 }), { profile: 'lab/q.vdb' });
    new Store(place.folder).create(later, { sources: [] });
    await workbench.open(place.path('lab/q.vdb'));
    await workbench.sees('.pane-body', /^lab\/q\.vdb\s*2 results/);
    await workbench.sees('figures', /% .*baseline/);
  });
});
