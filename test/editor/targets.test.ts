import { chmodSync, readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { expect, it } from 'vitest';
import { bench, measured } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { loopDevice, makeFileSystem, root } from '#test/support/devices';
import { describeIf, describeNeeding, onPath } from '#test/support/needs';
import { digestOf } from '#test/support/profiles';
import { serveSsh, sshd } from '#test/support/sshd';
import { openWorkbench, PATIENTLY } from '#test/support/workbench';

const PROFILE = `sd=sd1,openflags=o_direct,lun=
wd=mixed,sd=sd1,rdpct=50
rd=night,wd=mixed,iorate=500,elapsed=$seconds
`;

async function attachAndRun() {
  const place = bench({ 'disk.vdb': PROFILE });
  const { device } = loopDevice(place, 'disk');
  const text = (file) => readFileSync(place.path(file), 'utf8');
  makeFileSystem(device);
  const { config } = await serveSsh(place);
  // ssh takes no notice of HOME, so it has to be told where this user's configuration is.
  place.write('../home/.ssh/config', `Include ${config}\n`);
  place.write('../bin/ssh', `#!/bin/sh\nexec ${onPath('ssh')} -F ${config} "$@"\n`);
  chmodSync(place.path('../bin/ssh'), 0o755);
  const PATH = place.path('../bin') + delimiter + process.env.PATH;
  const workbench = await openWorkbench(place, { env: { HOME: place.path('../home'), PATH } });
  const { page } = workbench;
  await workbench.open(place.path('disk.vdb'));

  await workbench.command('BenchLens: Attach Target');
  await workbench.pick('unknown');
  await workbench.sees('.monaco-dialog-box', /Log in to unknown[^]*SHA256:/);
  await page.keyboard.press('Enter');
  await page.waitForTimeout(1000);
  await workbench.clickButton('Do Not Connect');
  await workbench.sees('.notification-toast', /unknown needs a login/);
  await workbench.command('BenchLens: Attach Target');
  await workbench.pick('lab');
  await workbench.sees('.statusbar', /lab · (fio|built-in) \d/);
  await workbench.sees('.view-lines', /Target lab: [^]*of memory/);
  await workbench.screenshot('attached');
  expect(JSON.parse(text('benchlens.json'))).toEqual({
    targets: { lab: { kind: 'ssh', host: 'lab' } },
    defaultTarget: 'lab',
  });

  await workbench.command('View: Close Editors in Other Groups');
  await workbench.open(place.path('disk.vdb'));
  await workbench.goTo(1, 31);
  await page.keyboard.type(device);
  await page.keyboard.press('Control+Space');
  await workbench.sees('.suggest-widget.visible', new RegExp(`${device}\\s*no use seen 16 MiB`));
  await workbench.screenshot('devices');
  await page.keyboard.press('Escape');
  await workbench.command('File: Save');
  await expect.poll(() => text('disk.vdb'), PATIENTLY).toContain(`lun=${device}\n`);

  const before = digestOf(device);
  await workbench.clickLens('Run all');
  await workbench.answer('$seconds', '15');
  await workbench.sees('.monaco-dialog-box', /Destroy all data on .* on lab[^]*"precious data"/);
  await workbench.screenshot('consent');
  const dialog = page.locator('.monaco-dialog-box');
  expect(await dialog.innerText()).not.toContain('Cancel');
  for (const key of ['Enter', 'Escape']) {
    await page.keyboard.press(key);
    await dialog.waitFor({ state: 'detached' });
    await workbench.clickLens('Run all');
    await dialog.waitFor();
  }
  await workbench.clickButton('Overwrite');
  await workbench.answer('Destroy all data', 'yes');
  await workbench.sees('.quick-input-message', new RegExp(`type ${device}\\. To keep the data`));
  expect(digestOf(device)).toBe(before);
  await workbench.answer('Destroy all data', device);
  await workbench.sees('figures', /● .*IOPS.* on lab/);

  await workbench.reload();
  await workbench.sees('figures', /^(⚠ )?\d+ IOPS · .* ms · (fio|built-in) on lab$/m);
  await workbench.hover('rd=night', 'night', /Measured by .* on lab/);
  await workbench.screenshot('remote');
  const [record] = (await place.json('results')).answer;
  expect([record.status, measured(record)[0].intervals.length]).toEqual(['completed', 15]);
  expect(digestOf(device)).not.toBe(before);
}

describeNeeding(codeServer, 'A target in the editor', () => {
  describeNeeding(sshd, 'behind ssh', () => {
    describeIf(root, 'with a disk', () => {
      it('is attached, asked about, run on and followed through a reload', attachAndRun);
    });
  });
});
