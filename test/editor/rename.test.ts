import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding } from '#test/support/needs';
import { openWorkbench, PATIENTLY } from '#test/support/workbench';

const SDS = 'sd=sd1,lun=a,size=1m,openflags=o_direct\nsd=sd2,lun=b,size=1m,openflags=o_direct\n';
const profile = (sds) => `include=./sds.vdb\nwd=w,sd=${sds}\nrd=r,wd=w,iorate=100,elapsed=2\n`;

describeNeeding(codeServer, 'Rename in the packaged extension', () => {
  it('uses a value from "Set value…", and reaches a closed includer', async () => {
    const place = bench({
      'sds.vdb': SDS,
      'p.vdb': profile('$disks'),
      closed: profile('sd*').replaceAll('\n', '\r\n'),
    });
    const workbench = await openWorkbench(place);
    const { keyboard } = workbench.page;
    const read = (name) => readFileSync(place.path(name), 'utf8');

    await workbench.open(place.path('p.vdb'));
    await workbench.sees('.codelens-decoration', /Run all…/);
    await workbench.goTo(2, 11);
    await keyboard.press('Control+.');
    await workbench.sees('.action-widget', /Set value…/);
    await keyboard.press('Enter');
    await workbench.answer('$disks', 'sd1');
    await workbench.sees('.codelens-decoration', /disks=sd1/);
    await keyboard.press('Control+F4');

    await workbench.open(place.path('sds.vdb'));
    await workbench.goTo(2, 5);
    await keyboard.press('F2');
    await workbench.page.locator('.rename-box input:focus').waitFor();
    await keyboard.type('log\n');
    await expect
      .poll(() => read('closed'), PATIENTLY)
      .toBe(profile('(sd1,log)').replaceAll('\n', '\r\n'));
    await expect.poll(() => read('sds.vdb'), PATIENTLY).toBe(SDS.replace('sd2', 'log'));
    expect(read('p.vdb')).toBe(profile('$disks'));
  });
});
