// Rename and Find References in profiles that are not open.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { beforeEach, describe, expect, test } from 'vitest';
import { searchForIncluders } from '#server/files/search';
import { adapter } from '#server/languages/vdbench';
import { PULLING } from '#test/support/lspClient';
import { ownEditor, sharedEditor } from '#test/support/lspSuite';

const editor = await sharedEditor({
  capabilities: { ...PULLING, workspace: { ...PULLING.workspace, workspaceFolders: true } },
  options: { keepsVariables: true },
});
const isPosix = process.platform !== 'win32';

const SDS = 'sd=sd1,lun=a,size=1g\nsd=sd2,lun=b,size=1g\n';
const RENAMED_SDS = SDS.replace('sd2', 'log');
const profile = (include, sds = 'sd*') =>
  `include=${include}\nwd=w,sd=${sds}\nrd=r,wd=w,iorate=max\n`;

let folders;
let values;
beforeEach(() => {
  for (const name of ['w', 'second', 'outside'])
    rmSync(editor.path(name), { recursive: true, force: true });
  [folders, values] = [['w'], {}];
  editor.answers['workspace/workspaceFolders'] = () =>
    folders.map((name) => ({ name, uri: editor.uri(name) }));
  editor.answers['benchlens/variables'] = ({ uri }) => ({ variables: values[nameOf(uri)] });
});

const nameOf = (uri) => relative(editor.path('.'), fileURLToPath(uri)).replaceAll('\\', '/');

function write(files) {
  for (const [name, content] of Object.entries(files)) editor.write(name, content);
}

const open = (name) => editor.open(name, readFileSync(editor.path(name), 'utf8'));

/** The new text of each edited file, as an editor reads it, or else the refusal. */
async function rename(document = open('w/sds'), buffers = {}) {
  try {
    const { changes } = await document.askAfter('sd=sd2', 'rename', { newName: 'log' });
    const edited = Object.entries(changes).map(([uri, edits]) => {
      const text =
        buffers[nameOf(uri)] ?? new TextDecoder().decode(readFileSync(fileURLToPath(uri)));
      return [nameOf(uri), TextDocument.applyEdits(TextDocument.create(uri, '', 0, text), edits)];
    });
    return Object.fromEntries(edited);
  } catch (error) {
    return error.message;
  }
}

describe('a rename reaches', () => {
  test('closed includers of any name, in each folder of the workspace', async () => {
    folders = ['w', 'second'];
    const includes = {
      'w/a.vdb': './sds',
      'w/plain': 'sds',
      'w/below/b.txt': 'sds',
      'w/x/y/c.cfg': '../../sds',
      'second/d': editor.path('w/sds'),
    };
    const texts = (sds?) =>
      Object.fromEntries(
        Object.entries(includes).map(([name, path]) => [name, profile(path, sds)]),
      );
    write({ 'w/sds': SDS, ...texts() });
    expect(await rename()).toEqual({ 'w/sds': RENAMED_SDS, ...texts('(sd1,log)') });
  });

  test('the other parts of a profile that consists of includes', async () => {
    write({ 'w/sds': SDS, 'w/wds': 'wd=w,sd=sd2\n', 'w/all': 'include=sds\ninclude=wds\n' });
    const expected = { 'w/sds': RENAMED_SDS, 'w/wds': 'wd=w,sd=log\n' };
    const wds = open('w/wds');
    expect(await wds.askAfter('sd=sd2', 'prepareRename')).toMatchObject({ placeholder: 'sd2' });
    expect(await rename(wds)).toEqual(expected);
    expect(await rename()).toEqual(expected);
  });

  test('a long profile without a telling name', async () => {
    const comments = '# a remark\n'.repeat(10_000);
    write({ 'w/sds': SDS, 'w/long': comments + profile('sds') });
    expect((await rename())['w/long']).toBe(comments + profile('sds', '(sd1,log)'));
  });

  test('the unsaved text of an open includer, and not its saved one', async () => {
    write({ 'w/sds': SDS, 'w/a': profile('sds'), 'w/b': profile('sds') });
    const buffers = { 'w/a': `# new\n${profile('sds', 'sd2')}`, 'w/b': `${SDS}wd=w,sd=sd*\n` };
    for (const [name, text] of Object.entries(buffers)) editor.open(name, text);
    expect(await rename(undefined, buffers)).toEqual({
      'w/sds': RENAMED_SDS,
      'w/a': `# new\n${profile('sds', 'log')}`,
    });
  });

  test('the includers beside a file where there is no workspace', async () => {
    folders = [];
    write({ 'w/sds': SDS, 'w/a': profile('sds', 'sd2') });
    expect(await rename()).toEqual({ 'w/sds': RENAMED_SDS, 'w/a': profile('sds', 'log') });
  });

  test('the workspace of an editor that names only a root', async () => {
    const other = await ownEditor({ root: 'w' });
    other.write('w/parts/sds', SDS);
    other.write('w/a', profile('parts/sds'));
    const { changes } = await other
      .open('w/parts/sds', SDS)
      .askAfter('sd=sd2', 'rename', { newName: 'log' });
    expect(changes[other.uri('w/a')]).toMatchObject([{ newText: '(sd1,log)' }]);
  });

  test.each([
    ['CRLF', '', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', '\ufeff', (text) => text],
  ])('a closed file with %s', async (_, mark, form) => {
    const text = (sd) => form(`wd=é😀,sd=${sd}\n# ü\nwd=v,sd=(sd1,\n ${sd})\n`);
    write({ 'w/sds': SDS, 'w/wds': mark + text('sd2'), 'w/a.vdb': 'include=sds\ninclude=wds\n' });
    expect((await rename())['w/wds']).toBe(text('log'));
  });

  test('an includer whose path comes from the editor or from benchlens.json', async () => {
    write({
      'w/sds': SDS,
      'w/a': profile('$part'),
      'w/b/b': profile('$up/sds'),
      'w/b/benchlens.json': { variables: { up: '..' } },
    });
    values = { 'w/a': { part: 'sds' } };
    expect(await rename()).toEqual({
      'w/sds': RENAMED_SDS,
      'w/a': profile('$part', '(sd1,log)'),
      'w/b/b': profile('$up/sds', '(sd1,log)'),
    });
  });

  test.runIf(isPosix)('each file once, whatever links lead to it', async () => {
    write({ 'w/sds': SDS, 'w/b': profile('alias') });
    const links = {
      'w/alias': 'sds',
      'w/a': 'b',
      'w/loop': '.',
      'w/out': '../outside',
      'w/broken': 'none',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, editor.path(name));
    write({ 'outside/c': profile(editor.path('w/sds'), 'sd2') });
    expect(await rename()).toEqual({
      'w/sds': RENAMED_SDS,
      'w/b': profile('alias', '(sd1,log)'),
      'w/out/c': profile(editor.path('w/sds'), 'log'),
    });
  });
});

describe('a rename leaves alone', () => {
  test('copies, scripts, manuals, and the includers of other files', async () => {
    const own = profile(editor.path('w/sds'));
    write({
      'w/sds': SDS,
      'w/.benchlens/results/1/profile.vdb': own,
      'w/output/parmfile.html': own,
      'w/make.sh': `#!/bin/sh\ncat >p <<END\n${own}END\n`,
      'w/README': `How to run this.\nWrite the lines below.\n${own}Then start it.\n`,
      'w/other/deep/sds': SDS,
      'w/other/deep/a.vdb': profile('./sds'),
      'w/volume.vdb': ' BDV\0\0\0\0 other data',
      'w/hosts.vdb': profile('$folder/hosts'),
      'w/settings.conf': 'include=$HOME\ncolour=red\n',
    });
    expect(await rename()).toEqual({ 'w/sds': RENAMED_SDS });
  });

  test.runIf(isPosix)('a pipe and a large data file, without reading them', async () => {
    write({ 'w/sds': SDS, 'w/data': profile('sds') });
    const data = editor.path('w/data');
    truncateSync(data, 2 ** 30);
    utimesSync(data, 0, 1);
    execFileSync('mkfifo', [editor.path('w/pipe.vdb')]);
    symlinkSync('pipe.vdb', editor.path('w/link.vdb'));
    expect(await rename()).toEqual({ 'w/sds': RENAMED_SDS });
    expect(statSync(data).atimeMs).toBe(0);
  });
});

describe('a rename is refused', () => {
  const withRemark = `# größer\n${profile('sds')}`;

  // prettier-ignore
  test.each([
    ['a reference without a value', { 'w/x/a': profile('sds', '$disks') }, /^In x.a, line 2: \$disks has no value.* Give it a value/],
    ['an include without a value', { 'w/a': profile('$part') }, /In a, line 1: \$part has no value/],
    ['a folder without a value', { 'w/a': profile('$folder/sds') }, /In a, line 1: \$folder has no value/],
    ['a further include that is missing', { 'w/a': `${profile('sds')}include=more\n` }, /^In a, line 4: The included file cannot be read/],
    ['a name that is taken there', { 'w/a': `sd=log,lun=c\n${profile('sds')}` }, /^In a: sd=log already exists/],
    ['a limit', { 'w/a': profile('sds') + 'el=1\n'.repeat(33_000) }, /a cannot be analysed.* Correct that first/],
    ['damaged settings', { 'w/x/a': profile('sds'), 'w/x/benchlens.json': '{' }, /x.a cannot be analysed.*benchlens.json/],
    ['a profile that is no text', { 'w/a.vdb': `${profile('sds')}\0` }, /a.vdb contains binary data/],
    ['Latin-1', { 'w/a': Buffer.from(withRemark, 'latin1') }, /^a is not saved as UTF-8.* Open it with its own encoding/],
    ['UTF-16', { 'w/a': Buffer.from(`\ufeff${withRemark}`, 'utf16le') }, /^a is saved as UTF-16/],
    ['mixed line endings', { 'w/a': withRemark.replace('\n', '\r\n') }, /^a has mixed line endings/],
    [
      'a shared part that another profile uses with its own sds',
      { 'w/wds': 'wd=w,sd=sd*\n', 'w/a': 'include=sds\ninclude=wds\n', 'w/b': `${SDS}include=wds\n` },
      /^In wds, line 1, as b includes it: This reference would select different sds/,
    ],
  ])('for a closed includer with %s', async (_, files, reason) => {
    write({ 'w/sds': SDS, ...files });
    expect(await rename()).toMatch(reason);
  });

  test('only where the file in another encoding has to change, and is misread', async () => {
    write({
      'w/sds': SDS,
      'w/a': Buffer.from(withRemark, 'latin1'),
      'w/b': Buffer.from(withRemark.replace('sd*', '*'), 'latin1'),
    });
    const [sds, misread] = [open('w/sds'), open('w/a')];
    expect(await rename(sds)).toMatch(/^a is not saved as UTF-8/);
    misread.change([{ text: withRemark }]);
    expect(await rename(sds, { 'w/a': withRemark })).toEqual({
      'w/sds': RENAMED_SDS,
      'w/a': withRemark.replace('sd*', '(sd1,log)'),
    });
  });

  test('where the editor would save the viewed file with bytes that it could not decode', async () => {
    write({ 'w/sds': Buffer.from(`# Größe\n${SDS}`, 'latin1'), 'w/a': profile('sds') });
    const sds = open('w/sds');
    expect(await rename(sds)).toMatch(/^sds is not saved as UTF-8/);
    write({ 'w/a': profile('sds', '*') });
    expect(Object.keys(await rename(sds))).toEqual(['w/sds']);
  });

  test('where a value given in the editor would select different disks', async () => {
    write({ 'w/sds': SDS, 'w/a': profile('sds', '$disks') });
    const sds = open('w/sds');
    values = { 'w/a': { disks: 'sd*' } };
    expect(await rename(sds)).toMatch(/^In a, line 2: This reference comes from a variable/);
    values = { 'w/a': { disks: 'sd1' } };
    expect(await rename(sds)).toEqual({ 'w/sds': RENAMED_SDS });
  });

  test.runIf(isPosix)('where a link makes an includer a profile of another folder', async () => {
    write({ 'w/sds': SDS, 'w/a': profile('./sds'), 'w/x/sds': SDS });
    symlinkSync('../a', editor.path('w/x/a'));
    expect(await rename()).toMatch(/^a and x.a are the same file/);
  });

  test('where an open profile is edited during the search', async () => {
    write({ 'w/sds': SDS, 'w/a': profile('sds'), 'w/b': profile('sds') });
    const edited = open('w/a');
    editor.answers['benchlens/variables'] = ({ uri }) => {
      if (nameOf(uri) === 'w/b') edited.replace('wd=w,sd', '\nwd=w,sd');
    };
    expect(await rename()).toBe('A profile changed during the rename. Rename again.');
  });

  test('past the limit of the search, towards which the tree of an fsd does not count', async () => {
    write({ 'w/a': profile('sds'), 'w/b': '', 'w/vdb.1_1.dir/c': '', 'w/vdb_f0000.file': '' });
    const search = (maxEntries) =>
      searchForIncluders(
        {
          trees: [editor.path('w')],
          folders: [],
          seen: new Set(),
          maxEntries,
          language: adapter,
          renaming: adapter.renaming,
        },
        async () => {},
      );
    expect(await search(2)).toMatchObject({ files: [{ path: editor.path('w/a') }], problems: [] });
    expect((await search(1)).problems).toEqual([
      expect.stringMatching(/limit of 1 files.* Open a smaller folder/),
    ]);
  });
});

test('Find References lists closed includers, and says where it may miss some', async () => {
  write({
    'w/sds': SDS,
    'w/a': profile('sds'),
    'w/b': profile('sds', 'sd1'),
    'w/x/c': `\n${profile('sds', 'sd2')}`,
  });
  const sds = open('w/sds');
  const find = async () => {
    const found = await sds.askAfter('sd=sd2', 'references', {
      context: { includeDeclaration: false },
    });
    return found.map(({ uri, range }) => `${nameOf(uri)}:${range.start.line + 1}`).toSorted();
  };
  expect([await find(), editor.count('window/showMessage')]).toEqual([['w/a:2', 'w/x/c:3'], 0]);
  write({ 'w/d': profile('$part') });
  expect(await find()).toEqual(['w/a:2', 'w/x/c:3']);
  const { params } = editor.heard.find(({ method }) => method === 'window/showMessage');
  expect(params.message).toMatch(
    /^Some references may be missing. In d, line 1: \$part has no value/,
  );
});
