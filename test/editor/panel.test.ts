import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding } from '#test/support/needs';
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
});
