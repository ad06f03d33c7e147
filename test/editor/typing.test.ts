// Key by key, with the settings that a new user has.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bench, until } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { allTests, describeNeeding, ROOT } from '#test/support/needs';
import { openWorkbench, PATIENTLY } from '#test/support/workbench';

const WALKTHROUGH = readFileSync(join(ROOT, 'media', 'walkthrough', 'profile.md'), 'utf8');

const TEXTS = {
  'raw.vdb': `sd=sd1,lun=d1
sd=sd10,lun=d2,size=2m
wd=oltp
  sd=sd1,rdpct=10
rd=r,wd=oltp,forxfersize=(4k,
  8k),iorate=100
elapsed=5
`,
  'files.vdb': `fsd=f,anchor="a tree",
  sizes=4k
fwd=w,fsd=f,operation=read
rd=r,fwd=w,fwdrate=max,format=yes
`,
  'input.molpro': `!io_test jobs=1, seeks=100
iotest
{hf
wf,10,1}
ccsd
`,
  'jobs.fio': '[g]\niodepth=1\nrw=rw\nthread\n',
  'walkthrough.vdb': /```vdbench\n([^]*?)```/.exec(WALKTHROUGH)[1],
};

const BUILTIN = { targets: { local: { kind: 'local', engine: 'builtin' } } };
const LIST = '.suggest-widget.visible .monaco-list-row';

async function savedText(workbench, path) {
  await workbench.page.keyboard.press('Control+S');
  await workbench.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
  return readFileSync(path, 'utf8');
}

describeNeeding(codeServer, 'Typing in the editor', () => {
  it('leaves what was typed, at speed and with pauses', async () => {
    const empty = Object.keys(TEXTS).map((name) => [name, '']);
    const place = bench({ ...Object.fromEntries(empty), 'd1.dat': '' });
    const workbench = await openWorkbench(place);
    const { keyboard } = workbench.page;
    for (const [name, text] of Object.entries(TEXTS)) {
      await workbench.open(place.path(name));
      await workbench.sees('.statusbar', /local · /);
      for (const pauseMs of [0, 700]) {
        await keyboard.press('Control+A');
        await keyboard.press('Delete');
        for (const line of text.trimEnd().split('\n')) {
          await keyboard.type(line, { delay: pauseMs ? 15 : 0 });
          await workbench.page.waitForTimeout(pauseMs);
          await keyboard.press('Enter');
        }
        expect(await savedText(workbench, place.path(name))).toBe(text);
      }
    }
  });

  it.runIf(allTests)('builds each kind of input by completion alone, and runs it', async () => {
    const place = bench({
      'raw.vdb': '',
      'files.vdb': '',
      'io.inp': '',
      'benchlens.json': BUILTIN,
    });
    const workbench = await openWorkbench(place);
    const { page } = workbench;
    const first = page.locator(LIST).first();
    /** Tab takes the first offer, which must be this one. */
    const accept = async (...labels) => {
      for (const label of labels) {
        await expect.poll(() => first.locator('.label-name').innerText(), PATIENTLY).toBe(label);
        await page.keyboard.press('Tab');
      }
    };
    const build = async (lines) => {
      for (const [index, line] of lines.entries()) {
        if (index === 0 && line.startsWith('fsd')) await page.keyboard.type('f');
        await page.keyboard.press('Control+Space');
        for (const [at, item] of line.split(',').entries()) {
          if (at > 0) await page.keyboard.type(',');
          await accept(...item.split('='));
        }
        await page.keyboard.press('Enter');
      }
    };
    const run = async (count) => {
      await workbench.command('BenchLens: Smoke Test');
      const records = await until('the result', async () => {
        const { answer } = await place.json('results');
        return answer.length === count && answer[0].status !== 'running' && answer;
      });
      expect(records[0].status).toBe('completed');
    };

    const profiles = {
      'raw.vdb': [
        'sd=sd1,lun=sd1.dat,size=256m,openflags=o_direct',
        'wd=wd1,sd=sd1',
        'rd=rd1,wd=wd1,iorate=max',
      ],
      'files.vdb': [
        'fsd=fsd1,anchor=fsd1.tree,depth=2,width=4,files=16,sizes=1m,openflags=o_direct',
        'fwd=fwd1,fsd=fsd1',
        'rd=rd1,fwd=fwd1,fwdrate=max,format=restart',
      ],
    };
    for (const [index, [name, lines]] of Object.entries(profiles).entries()) {
      await workbench.open(place.path(name));
      await workbench.sees('.statusbar', /local · built-in/);
      await build(lines);
      expect(await savedText(workbench, place.path(name))).toBe(`${lines.join('\n')}\n`);
      expect((await place.json('check', name)).answer[0].diagnostics).toEqual([]);
      await run(index + 1);
    }

    // In a snippet, Tab goes to the next field even while a list is open.
    await workbench.open(place.path('io.inp'));
    await workbench.clickLens('Start a Molpro I/O test');
    await workbench.sees('.view-lines', /iotest/);
    for (const answer of ['my disk', '16m', '64k', '100']) {
      await page.keyboard.type(answer, { delay: 15 });
      await page.waitForTimeout(400);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Control+Space');
    await page.locator(LIST, { hasText: /^2/ }).click();
    expect(await savedText(workbench, place.path('io.inp'))).toBe(
      '***,my disk\nmemory,32,m\n!io_test length=16m, transfer=64k, seeks=100, jobs=2, scratch=.\niotest\n',
    );
    await run(3);
  });
});
