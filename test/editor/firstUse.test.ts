// What a new user meets first, in a window of 1280 pixels with the side bar open.
import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding } from '#test/support/needs';
import { openWorkbench } from '#test/support/workbench';

const PROFILE = `sd=a,lun=a.dat,size=16m
wd=oltp,sd=a,xfersize=8k,rdpct=70
rd=steady,wd=oltp,iorate=max,elapsed=2,interval=1
`;

describeNeeding(codeServer, 'The first use', () => {
  it('opens the walkthrough at once, and shows figures on hover, a plan that fits and the manual', async () => {
    const targets = { local: { kind: 'local', engine: 'builtin' } };
    const place = bench({ 'p.vdb': PROFILE, 'benchlens.json': { targets } });
    const workbench = await openWorkbench(place);
    const { page } = workbench;
    await page.locator('.activitybar a[aria-label*="BenchLens"]').first().click();
    await page.locator('a', { hasText: 'walkthrough' }).click();
    await workbench.sees('.gettingStartedSlideDetails', /Get Started with BenchLens/);
    await page.waitForTimeout(1000);
    await page.locator('.getting-started-step .monaco-button').first().click();
    await page.locator('.quick-input-list .monaco-list-row').first().waitFor();
    await page.keyboard.press('Escape');
    await page.waitForTimeout(500);
    await workbench.screenshot('walkthrough');
    expect(await page.locator('.getting-started-step .complete').count()).toBe(0);

    await workbench.open(place.path('p.vdb'));
    await workbench.sees('.view-lines', /interval=1\s?→\s8\soutstanding/);
    await workbench.clickLens('Run all');
    await workbench.sees('figures', /^⚠ [\d.]+k? IOPS · (probably a cache|not from the device)/m);
    await workbench.sees('.view-lines', /interval=1\s*$/);
    const line = page.locator('.view-line', { hasText: 'rd=steady' });
    const { x, y, width } = await line.locator('span[class*="ced-"]').last().boundingBox();
    await page.mouse.move(x + Math.min(width / 2, 100), y + 8, { steps: 3 });
    const [hover] = await workbench.sees('.monaco-hover:visible', /^Last measured[^]*/);
    await workbench.screenshot('hover on the figures');
    expect(hover.match(/openflags=o_direct/g)).toHaveLength(1);
    expect(hover).toMatch(/IOPS[^]*⚠/);

    await workbench.command('BenchLens: Show Plan');
    const plan = page.locator('.editor-group-container').last();
    await plan.getByText(/a\.dat,\s16\sMiB/).waitFor();
    await workbench.screenshot('plan');
    const lines = await plan.locator('.view-lines').boundingBox();
    expect(lines.x + lines.width).toBeLessThanOrEqual(page.viewportSize().width);

    await workbench.command('BenchLens: Open Manual');
    await workbench.sees('.tab.active', /Preview README\.md/);
    await workbench.panel.locator('a[data-href^="concepts.md"]').first().click();
    await workbench.sees('.tab.active', /Preview concepts\.md/);
    await workbench.screenshot('manual');
  });
});
