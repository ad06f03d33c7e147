import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { bench, measured } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding } from '#test/support/needs';
import { openWorkbench } from '#test/support/workbench';

const PROFILE = `# An OLTP mix on a scratch file: steady, and then at four queue depths.
sd=sd1,lun=scratch.dat,size=64m,openflags=o_direct

wd=oltp,sd=sd1,xfersize=8k,rdpct=70,seekpc

rd=steady,wd=oltp,iorate=max,elapsed=4

rd=depth,wd=oltp,iorate=max,elapsed=2,forth=(1-8,d)
`;

const BUILTIN = {
  targets: { local: { kind: 'local', engine: 'builtin' } },
  disabledFindings: ['short-run'],
};

describeNeeding(codeServer, 'The packaged extension', () => {
  it('checks, completes, runs and annotates a profile, also after a reload', async () => {
    const place = bench({ oltp: PROFILE, 'benchlens.json': BUILTIN });
    const workbench = await openWorkbench(place);
    const { page } = workbench;
    await workbench.open(place.path('oltp'));
    await page.keyboard.press('Control+B');
    await page.locator('.squiggly-error').waitFor();
    await workbench.sees('.codelens-decoration', /Fix the errors to run/);
    await workbench.screenshot('squiggle');

    await workbench.goTo(4, 43);
    await page.keyboard.press('Control+Space');
    await workbench.sees('.suggest-widget.visible .monaco-list-row.focused', /seekpct/);
    await workbench.screenshot('completion');
    await page.keyboard.press('Enter');
    await page.keyboard.type('100');
    await page.locator('.squiggly-error').waitFor({ state: 'detached' });

    await workbench.goTo(9, 1);
    await workbench.sees('.codelens-decoration', /Run all · 5 points · 12 s[^]*local · built-in/);
    await workbench.clickLens('Run all');
    await workbench.sees('figures', /● .*IOPS/);
    await workbench.sees('.notification-toast', /steady \(1 of 5\).* left/);
    await workbench.screenshot('live');
    await workbench.sees('figures', /peak [\d.]+k? IOPS at threads=\d · .*[▁-█]{4} .*built-in/);

    const { answer: records } = await place.json('results');
    const iops = measured(records[0])[0].metrics.iops;
    const [, shown, thousands] = await workbench.sees(
      'figures',
      /^(?:⚠ )?([\d.]+)(k?) IOPS · .* ms/m,
    );
    expect(Number(shown) * (thousands ? 1000 : 1)).toBeCloseTo(Number(iops.toPrecision(3)));
    const exact = new RegExp(`${Math.round(iops).toLocaleString('en')} IOPS[^]*built-in engine`);
    await workbench.hover('rd=steady', 'steady', exact);
    await workbench.hover('sd=sd1', 'sd1', /sd=sd1 in rd=steady/);
    await workbench.hover('rd=depth', 'oltp', /wd=oltp in rd=steady/);
    await workbench.hover('rd=depth', 'depth', /threads=1[^]*threads=8/);
    await workbench.screenshot('hover');

    // What ran is the buffer, which has not been saved.
    const kept = place.path(`.benchlens/results/${records[0].id}/profile`);
    expect(readFileSync(`${kept}/${readdirSync(kept)[0]}`, 'utf8')).toContain('seekpct=100');
    expect(readFileSync(place.path('oltp'), 'utf8')).toBe(PROFILE);

    await workbench.command('File: Save');
    await workbench.reload();
    await workbench.sees('figures', /IOPS in rd=steady/);
    await workbench.hover('rd=steady', 'steady', exact);

    await workbench.goTo(1, 1);
    await page.keyboard.type('# A new line moves everything.\n');
    await workbench.sees('figures', /^(⚠ )?[\d.]+k? IOPS · .* built-in$/m);
    await workbench.goTo(5, 34);
    await page.keyboard.press('Delete');
    await page.keyboard.type('5');
    await workbench.sees('figures', /IOPS · .* stale$/m);
    await workbench.hover('rd=steady', 'steady', /Stale[^]*rdpct of wd=oltp: 70 → 50/);
    await workbench.screenshot('stale');
  });
});
