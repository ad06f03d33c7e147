// Follows each guide with the packaged extension. It prints what the commands say, and takes the
// manual's pictures. `npm run pictures` gives it an empty /mnt and a host name of its own.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { it } from 'vitest';
import { bench, BENCHLENS } from '#test/support/cli';
import { attach, mount } from '#test/support/devices';
import { codeBlocks } from '#test/support/manual';
import { ROOT } from '#test/support/needs';
import { queueDrive } from '#test/support/queueDrive';
import { openWorkbench } from '#test/support/workbench';

const MIB = 2 ** 20;

const OVERVIEW = `# An OLTP mix, and then a sweep of sizes and depths.
sd=data,lun=a.dat,size=256m,openflags=o_direct
wd=oltp,sd=data,rdpct=70
rd=default,wd=oltp,iorate=max,warmup=1,elapsed=2

rd=light,
   xfersize=8k,threads=2

rd=sweep,
   forxfersize=(4k,16k,64k),forthreads=(1,2,4)
`;

it('overview', async () => {
  const place = bench({ 'oltp.vdb': OVERVIEW });
  await place.start(['run', 'oltp.vdb', '--rd', 'light', '--repeat', '3']);
  await place.start(['run', 'oltp.vdb', '--rd', 'sweep']);
  const editor = await openEditor(place, 'oltp.vdb', [1560, 740]);
  await editor.workbench.command('BenchLens: Show Charts');
  await editor.workbench.panel.locator('#conclusion').waitFor();
  await editor.workbench.page.mouse.move(0, 0);
  await editor.save('docs/screenshot.png');
});

it('first-measurement', async () => {
  const guide = follow('first-measurement', 'first.vdb');
  await guide.run('benchlens run');
  const editor = await openEditor(guide.place, 'first.vdb', [1200, 480]);
  await editor.workbench.hover('rd=first', 'first', /IOPS/);
  await editor.save(guide.picture);
  await guide.shell(`${guide.block('benchlens scratch').trim()} --yes`);
});

it('qualify-a-drive', async () => {
  await mountDrive('/mnt/drive', {
    servers: 4,
    serviceMs: 1,
    cliffBytes: 560 * MIB,
    cliffFactor: 3,
  });
  const guide = follow('qualify-a-drive', 'qualify.vdb');
  guide.place.write('benchlens.json', { variables: { lun: '/mnt/drive/test.dat' } });
  await guide.run('benchlens run');
  await guide.run('benchlens report');
  const editor = await openEditor(guide.place, 'qualify.vdb', [1500, 560]);
  await editor.save(guide.picture);
});

it('choose-between-systems', async () => {
  await mountDrive('/mnt/old', { servers: 4, serviceMs: 2 });
  await mountDrive('/mnt/new', { servers: 8, serviceMs: 2 });
  const guide = follow('choose-between-systems', 'oltp.vdb');
  await guide.run('benchlens ab');
  await guide.run('benchlens report');
  await saveComparison(guide, 'oltp.vdb');
});

it('nightly-check', async () => {
  const drive = await mountDrive('/mnt/data', { servers: 4, serviceMs: 1 });
  const guide = follow('nightly-check', 'nightly.vdb');
  guide.place.write('nightly.sh', guide.block('#!/bin/sh'));
  await guide.run('sh nightly.sh');
  for (let build = 102; build <= 107; build++) {
    if (build === 104) drive.disturb(600, 1.4);
    await guide.shell(`sh nightly.sh build-${build}`);
  }
  await guide.run('benchlens history');
  const editor = await openEditor(guide.place, 'nightly.vdb', [1100, 720]);
  await editor.workbench.clickLens('History');
  await editor.showPanelAlone();
  await editor.save(guide.picture);
});

it('low-figure', async () => {
  await mountDrive('/mnt/data', { servers: 4, serviceMs: 1 });
  const guide = follow('low-figure', 'slow.vdb');
  await guide.run('benchlens run slow.vdb --rd one');
  const otherLoad = '--name=other --filename=/mnt/data/other.dat --size=16m --rw=randread';
  const deep = '--direct=1 --ioengine=libaio --iodepth=8 --time_based --runtime=17';
  await Promise.all([
    execa('fio', `${otherLoad} ${deep}`.split(' ')),
    guide.run('benchlens run slow.vdb --rd one'),
  ]);
  await guide.run('benchlens run slow.vdb --rd depths');
  const editor = await openEditor(guide.place, 'slow.vdb', [1100, 620]);
  await editor.workbench.command('BenchLens: Show Charts');
  await editor.showPanelAlone();
  await editor.workbench.panel.locator('#charts').evaluate((charts) => charts.scrollIntoView());
  await editor.save(guide.picture);
});

it('molpro-scratch', async () => {
  await mountDrive('/mnt/hdd', { servers: 1, serviceMs: 3 });
  await mountDrive('/mnt/ssd', { servers: 4, serviceMs: 1 });
  const guide = follow('molpro-scratch', 'scratch.inp');
  guide.place.write('ccsd.out', readFileSync(join(ROOT, 'test/data/molpro/steps.out')));
  await guide.run('benchlens import');
  await guide.run('benchlens ab');
  await saveComparison(guide, 'scratch.inp');
});

/** A folder with the guide's first code block as `file`, and `benchlens` on the PATH. */
function follow(name, file) {
  const blocks = codeBlocks(`docs/guides/${name}.md`).map(({ text }) => text);
  const place = bench({ [file]: blocks[0] });
  const bin = join(place.top, 'bin');
  mkdirSync(bin);
  symlinkSync(BENCHLENS, join(bin, 'benchlens'));
  const env = { ...place.env, PATH: `${bin}:${process.env.PATH}` };
  const block = (start) => blocks.find((text) => text.startsWith(start));
  const shell = async (command) => {
    const options = { cwd: place.folder, env, stdin: 'ignore', all: true, reject: false };
    const { all, exitCode } = await execa('sh', ['-c', command], options);
    console.log(`$ ${command.trim()}\n${all}\n[exit status ${exitCode}]\n`);
  };
  const run = (start) => shell(block(start));
  return { place, block, shell, run, picture: `docs/guides/images/${name}.png` };
}

async function mountDrive(folder, options) {
  const drive = await queueDrive({ bytes: 512 * MIB, ...options });
  const device = attach(drive.path);
  execaSync('losetup', ['--direct-io=on', device]);
  execaSync('mkfs.ext4', ['-q', '-b', '4096', '-E', 'nodiscard,lazy_itable_init=0', device]);
  mount([device], folder);
  return drive;
}

async function saveComparison(guide, file) {
  const editor = await openEditor(guide.place, file, [1100, 720], false);
  const { workbench } = editor;
  await workbench.command('BenchLens: Focus on Results View');
  const rows = workbench.page.locator('.pane-body .monaco-list-row[aria-level="2"]', {
    hasText: /old|new|hdd|ssd/,
  });
  await rows.nth(1).click({ modifiers: ['Control'] });
  await rows.nth(0).click({ modifiers: ['Control'] });
  await rows.nth(0).click({ button: 'right' });
  await workbench.page.getByRole('menuitem', { name: 'Compare Results' }).click({ delay: 300 });
  await workbench.panel.locator('#conclusion').waitFor();
  await workbench.command('View: Close Primary Side Bar');
  await editor.showPanelAlone();
  await editor.save(guide.picture);
}

async function openEditor(place, file, [width, height], hasFigures = true) {
  const workbench = await openWorkbench(place);
  const { page } = workbench;
  await page.setViewportSize({ width, height });
  await workbench.open(place.path(file));
  await workbench.command('View: Close Primary Side Bar');
  await page.keyboard.press('Control+End');
  if (hasFigures) await workbench.sees('figures', /IOPS/);
  await workbench.sees('.codelens-decoration', /Run/);
  return {
    workbench,
    async showPanelAlone() {
      await workbench.panel.locator('#conclusion').waitFor();
      await page.locator('.tab', { hasText: file }).first().click({ button: 'middle' });
      await page.mouse.move(0, 0);
    },
    /** Only the editors are shown, in few colours, since the pictures are in the package. */
    async save(path) {
      await page.waitForTimeout(2000);
      const input = await page.screenshot({
        clip: await page.locator('.part.editor').boundingBox(),
      });
      await execa('pngquant', ['--nofs', '--strip', '128', '-'], {
        input,
        stdout: { file: join(ROOT, path) },
      });
    },
  };
}
