import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { accounts, createAccount, findLeaks } from '#test/support/account';
import { bench, measured } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { loopDevice } from '#test/support/devices';
import { allTests, describeNeeding } from '#test/support/needs';
import { digestOf, profile } from '#test/support/profiles';
import { serveSsh } from '#test/support/sshd';
import { openWorkbench } from '#test/support/workbench';

async function runWithPasswords() {
  const place = bench();
  const account = createAccount(place);
  const passwords = [account.password, account.sudoPassword];
  const { device, name } = loopDevice(place, 'disk');
  const before = digestOf(device);
  const { settings } = await serveSsh(place, {
    prefix: account.prefix,
    lines: ['UsePAM yes', 'PasswordAuthentication yes', 'PubkeyAuthentication no'],
  });
  writeFileSync(join(place.top, 'ssh', 'known_hosts'), '');
  const lab = { ...settings, host: 'bench@lab', workDir: undefined, engine: 'builtin' };
  place.write('benchlens.json', { targets: { lab }, defaultTarget: 'lab' });
  place.write(
    'disk.vdb',
    `sd=sd1,lun=${device},openflags=o_direct\nwd=w,sd=sd1,rdpct=50\nrd=night,wd=w,iorate=200,elapsed=10\n`,
  );
  const workbench = await openWorkbench(place);
  const { page } = workbench;
  const type = async (title, prompt, text) => {
    await workbench.sees('.quick-input-widget:visible', new RegExp(`${title}[^]*${prompt}`));
    await page.locator('.quick-input-box input[type=password]').pressSequentially(text);
    await workbench.screenshot(`login ${title}`);
    await page.keyboard.press('Enter');
  };
  await workbench.open(place.path('disk.vdb'));

  await workbench.sees('.statusbar', /lab · log in/);
  await workbench.clickLens('Run all');
  await workbench.sees('.monaco-dialog-box', /Log in to lab[^]*SHA256:/);
  await workbench.screenshot('login fingerprint');
  await workbench.clickButton(/^Connect$/);
  await type('Log in to lab', 'password', account.password);
  await workbench.sees('.notification-toast', /permission is denied.*"sudo": true/);
  await workbench.screenshot('login remedy');
  await workbench.clickButton('Use sudo on lab');
  await workbench.sees('.notification-toast', /now use sudo/);
  expect(JSON.parse(readFileSync(place.path('benchlens.json'), 'utf8')).targets.lab.sudo).toBe(
    true,
  );

  await workbench.clickLens('Run all');
  await workbench.sees('.quick-input-widget:visible', /sudo on lab/);
  await page.keyboard.press('Escape');
  await workbench.sees('.notification-toast', /sudo on lab needs a password/);
  await workbench.screenshot('login declined');
  await workbench.clickLens('Run all');
  await type('sudo on lab', 'Password for sudo', account.sudoPassword);
  await workbench.sees('.monaco-dialog-box', /Destroy all data[^]*Runs as: root, through sudo/);
  await workbench.screenshot('login consent');
  await workbench.clickButton('Overwrite');
  await workbench.answer('Destroy all data', name);
  await workbench.sees('figures', /● .*IOPS.* on lab/);
  await workbench.sees('.statusbar', /lab as root/);
  expect(findLeaks(passwords, [place.top])).toEqual([]);

  await workbench.reload();
  await workbench.sees('.notification-toast', /The run on lab continues/);
  await workbench.screenshot('login reloaded');
  await workbench.clickButton('Log In');
  await type('sudo on lab', 'Password for sudo', account.sudoPassword);
  await workbench.sees('figures', /^(⚠ )?\d+ IOPS · .* ms · built-in on lab$/m);
  await workbench.screenshot('login result');
  const [record] = (await place.json('results')).answer;
  expect([record.status, measured(record)[0].intervals.length]).toEqual(['completed', 10]);
  expect(digestOf(device)).not.toBe(before);
  expect(['failed', 'sshd passed'].map(account.count)).toEqual([0, 1]);
  expect(findLeaks(passwords, [place.top])).toEqual([]);
}

async function queueThroughLostLogin() {
  const place = bench({
    'long.vdb': profile({ rd: 'elapsed=600' }),
    'next.vdb': profile({ sd: 'lun=next.dat,size=4m', rd: 'elapsed=2' }),
  });
  const account = createAccount(place, { needsCode: true });
  const { settings, cut, mend } = await serveSsh(place, {
    prefix: account.prefix,
    lines: ['UsePAM yes', 'KbdInteractiveAuthentication yes', 'PubkeyAuthentication no'],
  });
  const lab = { ...settings, user: 'bench', workDir: account.home, engine: 'builtin' };
  place.write('benchlens.json', { targets: { lab }, defaultTarget: 'lab' });
  const workbench = await openWorkbench(place);
  const { page } = workbench;
  const type = async (prompt, text) => {
    await workbench.sees('.quick-input-widget:visible', prompt);
    await workbench.answer('Log in to lab', text);
  };
  await workbench.open(place.path('long.vdb'));
  await workbench.clickLens('Run all');
  account.issueCode('111111');
  await type(/Password/, account.password);
  await type(/Verification code/, '111111');
  await workbench.sees('figures', /IOPS/);
  await workbench.open(place.path('next.vdb'));
  await workbench.clickLens('Run all');
  await workbench.sees('.codelens-decoration', /Queued/);

  cut();
  mend();
  await workbench.sees('.notification-toast', /next.vdb: queued until you log in to lab/);
  expect(await page.locator('.quick-input-widget:visible').count()).toBe(0);
  await workbench.screenshot('login queued');

  // The progress item's Cancel needs the login too.
  account.issueCode('222222');
  const progress = page.locator('.notification-toast', { hasText: 'long.vdb' });
  await progress.locator('.monaco-button', { hasText: 'Cancel' }).click();
  await type(/Verification code/, '222222');
  await workbench.sees('figures', /^(⚠ )?[\d.]+k? IOPS · .* on lab$/m);
  const { answer } = await place.json('results');
  expect(answer.map(({ status }) => status)).toEqual(['completed', 'cancelled']);
  expect(['failed', 'sshd passed'].map(account.count)).toEqual([0, 2]);
}

describeNeeding(codeServer, 'A login in the editor', () => {
  describeNeeding(accounts, 'with passwords for ssh and sudo', () => {
    it('runs on a device, survives a reload, and leaves neither password', runWithPasswords);
    it.runIf(allTests)('keeps a queued run, and opens no prompt by itself', queueThroughLostLogin);
  });
});
