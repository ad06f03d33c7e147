// The command and the language server on Node.js for Windows. The tests share one account, so runs take turns.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { measured, until } from '#test/support/cli';
import { describeNeeding, ROOT } from '#test/support/needs';
import { profile, reasonIn } from '#test/support/profiles';
import { startWindows, windowsPath, wine } from '#test/support/wine';

const TREE = `fsd=f,anchor="a tree",depth=1,width=2,files=3,sizes=8k
fwd=w,fsd=f,operation=write,threads=1,xfersize=4k
rd=r,fwd=w,fwdrate=100,format=only,elapsed=2,interval=1`;

describeNeeding(wine, 'Windows', () => {
  let windows;
  beforeAll(async () => {
    windows = await startWindows();
  }, 180_000);
  afterAll(() => windows?.stop(), 60_000);

  it('runs, and keeps one profile and one scratch file, however their paths are spelled', async () => {
    const { json, path, write } = windows.folder('My Bench\\Lab Ä', {
      'Main.vdb':
        'include=parts\\sd.txt\r\nwd=w,sd=s,rdpct=50\r\nrd=r,wd=w,iorate=200,elapsed=2\r\n',
      'parts/sd.txt': 'sd=s,lun="c:\\my bench\\lab ä\\data 1.dat",size=4m,openflags=o_direct\r\n',
    });
    const first = await json('run', 'C:/My Bench/Lab Ä/MAIN.VDB');
    expect(first.answer).toMatchObject({ status: 'completed', profile: 'Main.vdb' });
    expect(measured(first.answer)[0].metrics.iops).toBeGreaterThan(0);
    expect((await json('scratch')).answer).toMatchObject([
      { path: 'C:\\My Bench\\Lab Ä\\data 1.dat', size: 4 << 20 },
    ]);

    write('data 1.dat', Buffer.alloc(4 << 20));
    const refused = await json('run', 'main.vdb');
    expect(reasonIn(refused).code).toBe('needs-consent');
    expect(reasonIn(refused).message).toContain('--allow-write "C:\\My Bench\\Lab Ä\\data 1.dat"');
    const second = await json('run', 'main.vdb', '--allow-write', 'c:/my bench/lab ä/DATA 1.DAT');
    expect(second.answer.status).toBe('completed');

    const { answer } = await json('results', 'c:\\my bench\\lab ä\\main.vdb');
    expect(answer.map(({ id }) => id)).toEqual([second.answer.id, first.answer.id]);
    await json('report', first.answer.id, second.answer.id, '--out', 'parts\\a b.html');
    expect(readFileSync(path('parts/a b.html'), 'utf8')).toContain('Main.vdb');
  });

  it('lists a tree as scratch data, and removes it and nothing else', async () => {
    const { json, path } = windows.folder('trees', { 't.vdb': TREE, 'a tree/mine.txt': 'mine' });
    expect((await json('run', 't.vdb')).answer.status).toBe('completed');
    const { answer } = await json('scratch', 'c:\\TREES\\a tree', '--remove', '--yes');
    expect(answer).toMatchObject([{ path: 'C:\\trees\\a tree', removed: true }]);
    expect(readdirSync(path('a tree'))).toEqual(['mine.txt']);
  });

  it('stores a result that another program holds open for a moment, after a cancel', async () => {
    const { json, node, path } = windows.folder('scanned', {
      'p.vdb': profile({ rd: 'elapsed=600' }),
      // It lets go once it has seen the new record wait beside the old one.
      'scanner.cjs': `const fs = require('fs'), folder = process.argv[2];
        fs.openSync(folder + '/result.json');
        console.log('holding');
        const isWaiting = () => fs.readdirSync(folder).some((name) => /^result.*tmp$/.test(name));
        setInterval(() => isWaiting() && setTimeout(process.exit, 500), 20);`,
    });
    const results = path('.benchlens/results');
    const running = json('run', 'p.vdb');
    const id = await until('the first interval', () =>
      (existsSync(results) ? readdirSync(results) : []).find((name) => {
        const log = join(results, name, 'engine.log');
        return existsSync(log) && readFileSync(log, 'utf8').includes('"run":0');
      }),
    );
    const scanner = node('scanner.cjs', `.benchlens\\results\\${id}`);
    await until('the scanner', () => scanner.read().stdout.includes('holding'));
    expect((await json('cancel')).answer.status).toBe('cancelled');
    expect((await running).answer.status).toBe('cancelled');
    await scanner;
  });

  it('reads an include from the open document, whatever the case of its drive letter', async () => {
    const { node, write } = windows.folder('in editor', { 'sd.txt': 'sd=saved,lun=a,size=1g' });
    const uri = (name) => `file:///c%3A/in%20editor/${name}`;
    const open = (name, text) => [
      'textDocument/didOpen',
      { textDocument: { uri: uri(name), languageId: 'vdbench', version: 1, text } },
    ];
    const text = 'include=C:\\in editor\\sd.txt\nwd=w,sd=typed\nrd=r,wd=w,iorate=max';
    const at = { textDocument: { uri: uri('p.vdb') }, position: { line: 1, character: 10 } };
    const messages = [
      ['initialize', { processId: null, capabilities: {} }],
      ['initialized', {}],
      open('sd.txt', 'sd=typed,lun=a,size=1g'),
      open('p.vdb', text),
      ['benchlens/plan', { uri: uri('p.vdb') }],
      ['textDocument/definition', at],
    ];
    write('messages.json', JSON.stringify(messages));
    const programs = ['test/support/serverDriver.cjs', 'dist/server.js'];
    const { stdout, stderr } = await node(
      ...programs.map((name) => windowsPath(join(ROOT, name))),
      'messages.json',
    );
    expect(stderr).toBe('');
    const [, { plan }, definitions] = JSON.parse(stdout);
    expect(plan.sources.map(({ path }) => path)).toEqual([
      'c:\\in editor\\p.vdb',
      'c:\\in editor\\sd.txt',
    ]);
    expect(definitions).toMatchObject([{ uri: uri('sd.txt') }]);
  });
});
