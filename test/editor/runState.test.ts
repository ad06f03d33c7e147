import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { loopDevice, makeFileSystem, mount, root } from '#test/support/devices';
import { allTests, describeIf, describeNeeding } from '#test/support/needs';
import { profile } from '#test/support/profiles';
import { serveSsh, sshd } from '#test/support/sshd';
import { openWorkbench, PATIENTLY } from '#test/support/workbench';

const SWEEP = `${profile({ rd: 'elapsed=2' })}\nrd=long,wd=wd1,iorate=100,elapsed=600,forthreads=(1,2)\n`;
const LENSES = '.codelens-decoration';
const TOASTS = '.notification-toast';

async function openLab(files) {
  const place = bench(files);
  const server = await serveSsh(place);
  const targets = { lab: { ...server.settings, engine: 'builtin', workDir: undefined } };
  const attach = (defaultTarget) =>
    place.write('benchlens.json', { targets, defaultTarget, disabledFindings: ['short-run'] });
  attach('lab');
  const workbench = await openWorkbench(place);
  const statuses = async () => (await place.json('results')).answer.map(({ status }) => status);
  const titleButton = (name) => workbench.page.locator(`.editor-actions a[aria-label^="${name}"]`);
  return { place, server, attach, workbench, statuses, titleButton };
}

async function loseAndResume() {
  const { place, server, attach, workbench, statuses, titleButton } = await openLab({
    'sweep.vdb': SWEEP,
  });
  await workbench.open(place.path('sweep.vdb'));
  await workbench.sees('.statusbar', /lab · built-in/);
  await titleButton('Run').dblclick({ delay: 150 });
  await workbench.sees(TOASTS, /a\.dat is \S+ on lab\. That is usually on the system disk/);
  await workbench.sees(TOASTS, /long threads=1.*IOPS/);
  expect(await statuses()).toEqual(['running']);
  await workbench.sees(LENSES, /^(?![^]*Queued)[^]*Cancel/);

  server.cut();
  await workbench.sees('.statusbar', /lab · connection lost/);
  await workbench.screenshot('connection lost');
  server.mend();
  await workbench.sees('.statusbar', /lab · built-in/);

  server.cut();
  await workbench.clickLens('Cancel');
  await workbench.clickButton('Stop Following the Run');
  await workbench.sees(TOASTS, /Stopped following the run .* still be running on lab/);
  await workbench.sees('.statusbar', /lab · not available/);
  await workbench.sees('figures', /cut short · 0 of 2 points|0 of 2 points.*cut short/);
  await workbench.screenshot('given up');
  expect(place.processes()).not.toEqual([]);
  server.mend();
  await workbench.sees('.statusbar', /lab · built-in/);
  await expect.poll(() => place.processes(), PATIENTLY).toEqual([]);

  place.write('benchlens.json', {
    targets: { lab: { ...server.settings, workDir: undefined, engine: 'fio' } },
    defaultTarget: 'lab',
  });
  await workbench.sees(LENSES, /Resume with built-in[^]*lab · fio/);
  attach('local');
  await workbench.sees(LENSES, /Resume on lab[^]*local · /);
  await workbench.clickLens('Resume');
  await workbench.sees(LENSES, /Cancel on lab/);
  await workbench.screenshot('resumed');
  await titleButton('Cancel').click();
  await expect.poll(statuses, PATIENTLY).toEqual(['cancelled', 'interrupted']);

  place.write('benchlens.json', '{\n  "targets": {},\n  "defaultTarget": 7\n}\n');
  await workbench.sees('.statusbar', /benchlens\.json has an error/);
  await titleButton('Run').click();
  await workbench.clickButton('Go to Line 3');
  await workbench.sees('.tab.active', /benchlens\.json/);
  await workbench.screenshot('broken configuration');
}

async function queueAndReload() {
  const { place, workbench, statuses, titleButton } = await openLab({
    'sweep.vdb': SWEEP,
    'mine.dat': Buffer.alloc(4 << 20, 1),
  });
  const { page } = workbench;
  place.write('next.vdb', profile({ sd: `lun=${place.path('mine.dat')},size=4m` }));
  place.write('secret.vdb', profile({ sd: 'lun=$token.dat,size=4m' }));
  await workbench.open(place.path('sweep.vdb'));
  await workbench.clickLens('Run all');
  await workbench.sees('figures', /● /);

  await workbench.open(place.path('secret.vdb'));
  await workbench.clickLens('Run all');
  await workbench.answer('$token', 'tr0ub4dor');
  await workbench.sees(LENSES, /Queued: Cancel/);

  await workbench.open(place.path('next.vdb'));
  await workbench.sees(LENSES, /^(?![^]*Cancel)[^]*Run all/);
  expect(await titleButton('Cancel').count()).toBe(0);
  await workbench.command('BenchLens: Cancel');
  await workbench.sees(
    '.quick-input-widget',
    /Cancel which run[^]*running on lab[^]*queued on lab/,
  );
  await page.keyboard.press('Escape');
  await titleButton('Run').click();
  await workbench.sees('.monaco-dialog-box', /Overwrite .*mine\.dat/);
  await workbench.clickButton(/^Overwrite$/);
  await workbench.sees(LENSES, /Queued: Cancel/);
  await workbench.screenshot('queued');
  const queue = join(place.env.BENCHLENS_STATE_DIR, 'queued');
  const entries = readdirSync(queue).filter((name) => name.endsWith('.json'));
  expect(entries.map((name) => readFileSync(join(queue, name)).includes('tr0ub4dor'))).toEqual([
    false,
    false,
  ]);

  // The second reload comes while the question is open.
  await workbench.reload();
  await workbench.sees('.monaco-dialog-box', /Overwrite .*mine\.dat/);
  await page.reload();
  await workbench.ready();
  await workbench.sees('.monaco-dialog-box', /Overwrite .*mine\.dat/);
  await workbench.screenshot('queued after a reload');
  await workbench.clickButton(/^Overwrite$/);
  await place.start(['cancel']);
  await expect.poll(statuses, PATIENTLY).toEqual(['completed', 'completed', 'cancelled']);
  expect(readdirSync(queue)).toEqual([]);
}

async function completeDevices() {
  const { place, server, workbench } = await openLab({ 'disk.vdb': 'sd=sd1,lun=' });
  const { page } = workbench;
  server.cut();
  await workbench.open(place.path('disk.vdb'));
  await workbench.sees('.statusbar', /lab · not available/);
  server.mend();
  await workbench.sees('.statusbar', /lab · built-in/);

  const { device } = loopDevice(place, 'disk');
  makeFileSystem(device);
  await workbench.goTo(1, 12);
  await page.keyboard.type(device);
  const offers = (state) =>
    expect
      .poll(async () => {
        await page.keyboard.press('Escape');
        await page.keyboard.press('Control+Space');
        await page.waitForTimeout(2500);
        return (await page.locator('.suggest-widget.visible').allInnerTexts()).join();
      }, PATIENTLY)
      .toMatch(new RegExp(`${device}\\s*${state}`));
  await offers('no use seen');
  mount([device], place.path('../mnt'));
  await offers('IN USE');
  await workbench.screenshot('mounted');
}

describeNeeding(codeServer, 'What the editor says of a run and its target', () => {
  describeNeeding(sshd, 'behind ssh', () => {
    describe.runIf(allTests)('in long tours', () => {
      it('holds through a lost connection, giving up and Resume', loseAndResume);
      it('holds for queued runs, also after a reload', queueAndReload);
      describeIf(root, 'with a disk', () => {
        it('follows a host that is back, and its devices', completeDevices);
      });
    });
  });
});
