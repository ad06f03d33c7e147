import { existsSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RD, SD, WD } from '#test/support/lspClient';
import { eventually, ownEditor, sharedEditor } from '#test/support/lspSuite';

const REFRESH = 'workspace/diagnostic/refresh';

const editor = await sharedEditor();

describe('a client that pulls', () => {
  test('gets each finding with its range, code and a link into the manual', async () => {
    const document = editor.open('pull.vdb', `${SD}wd=w,sd=s,rdpct=70%\n${RD}`);
    const [finding, ...others] = await document.diagnostics();
    expect(others).toEqual([]);
    expect(finding).toMatchObject({ severity: 2, code: 'percent-negates', source: 'benchlens' });
    expect(document.textIn(finding.range)).toBe('70%');
    const [page, heading] = finding.codeDescription.href.split('#');
    expect(readFileSync(fileURLToPath(page), 'utf8')).toContain(`## ${heading}`);

    document.replace('%', '');
    expect(await document.codes()).toEqual([]);
    expect(editor.heard).toEqual([]);
  });

  test('sees an unused definition faded', async () => {
    const document = editor.open('unused.vdb', `${SD}${WD}wd=spare,sd=s\n${RD}`);
    expect(await document.diagnostics()).toMatchObject([{ severity: 4, tags: [1] }]);
  });

  test('gets nothing for a document that is closed', async () => {
    const closed = editor.open('closed.vdb', 'nonsense');
    closed.close();
    expect(await closed.codes()).toEqual([]);
  });

  test('can check an untitled document', async () => {
    const document = editor.open('untitled:Untitled-1', `${SD}${WD}rd=r,wd=w,iorate=max,el=30s`);
    expect(await document.codes()).toEqual(['invalid-value']);
    const [target] = await document.askAfter('wd=w', 'definition');
    expect(target.uri).toBe('untitled:Untitled-1');
    document.replace('30s', '20');
    expect((await document.plan()).plan.totalSeconds).toBe(20);
  });

  test('is told of a byte-order mark, in the buffer or only in the saved file', async () => {
    expect(await editor.open('mark.vdb', `\ufeff${SD}${WD}${RD}`).codes()).toEqual(['encoding']);
    editor.write('saved.vdb', `\ufeff${SD}${WD}${RD}`);
    const saved = editor.open('saved.vdb', SD + WD + RD);
    expect(await saved.codes()).toEqual(['encoding']);
    editor.write('saved.vdb', SD + WD + RD);
    saved.save();
    expect(await saved.codes()).toEqual([]);
  });

  test('is told of NUL bytes that the editor hides, and of a path that did not decode', async () => {
    editor.write('nul.vdb', Buffer.from(SD + WD + RD, 'utf16le'));
    expect(await editor.open('nul.vdb', SD + WD + RD).codes()).toEqual(['unreadable-file']);
    const text = `# Gr\ufffd\ufffde\n${SD.replace('lun=', 'lun=\ufffd')}${WD}${RD}`;
    expect(await editor.open('latin.vdb', text).diagnostics()).toMatchObject([
      { code: 'encoding', severity: 1, range: { start: { line: 1 } } },
    ]);
  });
});

test.each(['\n', '\r\n', '\r'])(
  'positions count UTF-16 units, in lines that end in %j',
  async (end) => {
    const text = `# 𝄞\nsd=s,lun=😀é😀,size=1gig\n${WD}${RD}`.replaceAll('\n', end);
    const document = editor.open('wide.vdb', text);
    const [{ range }] = await document.diagnostics();
    expect(range).toEqual({ start: { line: 1, character: 20 }, end: { line: 1, character: 24 } });
    document.replace('1gig', '1g,op=o_direct');
    expect(await document.codes()).toEqual([]);
    const hover = await document.askAfter('size', 'hover');
    expect(document.textIn(hover.range)).toBe('size=1g');
  },
);

test('after any edits, the answers are those of a freshly opened document', async () => {
  const start = `hd=h\n${SD}sd=t,lun=b,\n  size=1g\nwd=w,sd=(s,\n  t),xf=8k\n${RD}`;
  const pieces = [
    '',
    ',',
    '(',
    ')',
    '"',
    ' ',
    '#',
    '\n',
    '\r\n',
    'wd=',
    '$host',
    '$v',
    'eof',
    '😀',
  ];
  const edit = fc.tuple(fc.nat(200), fc.nat(12), fc.constantFrom(...pieces));
  const answers = (document) =>
    Promise.all([
      document.diagnostics(),
      document.ask('documentSymbol'),
      document.ask('semanticTokens/full'),
      document.ask('inlayHint', { range: document.rangeAt(0, Infinity) }),
    ]);
  const property = fc.asyncProperty(
    fc.array(edit, { minLength: 3, maxLength: 6 }),
    async (edits) => {
      const typed = editor.open('typed.vdb', start);
      for (const [at, length, text] of edits) {
        // Each version is analysed, so that what is remembered of it could go stale.
        await typed.diagnostics();
        typed.change([{ range: typed.rangeAt(at, at + length), text }]);
      }
      const fresh = editor.open('fresh.vdb', typed.text);
      const [actual, expected] = await Promise.all([answers(typed), answers(fresh)]);
      await editor.clear();
      expect(actual).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

describe('includes', () => {
  const main = (name) => editor.open(`${name}/main.vdb`, `include=./sds\n${WD}${RD}`);

  test('show their findings on the include line, with the place', async () => {
    editor.write('faulty/sds', `\n${SD.trim()},threds=4`);
    const document = main('faulty');
    const [finding] = await document.diagnostics();
    expect(document.textIn(finding.range)).toBe('./sds');
    expect(finding.message).toMatch(/^In sds, line 2: /);
    expect(finding.relatedInformation).toMatchObject([
      { location: { uri: editor.uri('faulty/sds'), range: { start: { line: 1 } } } },
    ]);
  });

  test('are read from an unsaved buffer, and from the disk again once it is closed', async () => {
    editor.write('buffer/sds', SD);
    const document = main('buffer');
    const included = editor.open('buffer/sds', SD);
    expect(await document.codes()).toEqual([]);
    editor.heard.length = 0;

    included.replace('sd=s', 'sd=other');
    expect(await document.codes()).toEqual(['unknown-name']);
    for (const kind of ['diagnostic', 'inlayHint', 'semanticTokens']) {
      expect(editor.count(`workspace/${kind}/refresh`)).toBe(1);
    }
    included.close();
    expect(await document.codes()).toEqual([]);
    expect(editor.count(REFRESH)).toBe(2);
  });

  test('need no file on the disk while they are open', async () => {
    const document = main('new');
    expect(await document.codes()).toEqual(['bad-include']);
    editor.open('new/sds', SD);
    expect(await document.codes()).toEqual([]);
    expect(existsSync(editor.path('new/sds'))).toBe(false);
  });

  test('are checked as a part of an open includer, and alone without one', async () => {
    const included = editor.open('part/sds', SD);
    expect(await included.codes()).toEqual(['no-run']);
    const document = main('part');
    await document.diagnostics();
    expect(editor.count(REFRESH)).toBe(1);
    expect(await included.codes()).toEqual([]);
    document.replace('include=./sds\n', SD);
    expect(await included.codes()).toEqual(['no-run']);
  });

  test('refresh their includer when they are created, changed and deleted on the disk', async () => {
    const document = main('disk');
    const steps = [
      [() => editor.write('disk/sds', SD), []],
      [() => editor.write('disk/sds', SD.replace('sd=s', 'sd=t')), ['unknown-name']],
      [() => rmSync(editor.path('disk/sds')), ['bad-include']],
    ];
    expect(await document.codes()).toEqual(['bad-include']);
    for (const [step, codes] of steps) {
      editor.heard.length = 0;
      step();
      await eventually(() => editor.count(REFRESH)).toBeGreaterThan(0);
      await eventually(() => document.codes()).toEqual(codes);
    }
  });
});

describe('benchlens.json', () => {
  const profile = `${SD}wd=w,sd=s,xfersize=$block\n${RD}`;

  test('gives variables from a folder above, and is followed as it changes', async () => {
    const document = editor.open('vars/deep/main.vdb', profile);
    expect(await document.codes()).toEqual(['undefined-variable']);
    editor.write('vars/benchlens.json', { variables: { block: '8k', unused: 1 } });
    await eventually(() => document.codes()).toEqual([]);
    editor.write('vars/benchlens.json', { variables: { block: 1000 } });
    await eventually(() => document.codes()).toEqual(['unaligned-size']);
    expect(editor.count(REFRESH)).toBeGreaterThanOrEqual(2);
  });

  test('is reported when it is damaged, and stops the plan', async () => {
    editor.write('damaged/benchlens.json', '{ "variables": ');
    const document = editor.open('damaged/main.vdb', SD + WD + RD);
    expect(await document.codes()).toEqual(['bad-configuration']);
    expect((await document.plan()).obstacles).toMatchObject([
      { code: 'bad-configuration', span: { file: expect.stringMatching(/benchlens\.json$/) } },
    ]);
  });
});

describe('settings', () => {
  const profile = `timeout=60\nsd=s,lun=a,size=1g\n${WD}${RD}`;
  const change = ({ connection }, settings) =>
    connection.sendNotification('workspace/didChangeConfiguration', { settings });

  test('come with the start, can change, and give way to benchlens.json', async () => {
    const options = { vdbenchVersion: '5.04.06', disabledFindings: ['buffered-io'] };
    const own = await ownEditor({ options });
    const document = own.open('main.vdb', profile);
    expect(await document.codes()).toEqual(['too-new']);

    await change(own, { other: {} });
    expect(await document.codes()).toEqual(['too-new']);
    await change(own, { benchlens: { vdbenchVersion: 7, disabledFindings: 'all' } });
    expect(await document.codes()).toEqual(['buffered-io']);
    expect(own.count(REFRESH)).toBe(1);

    own.write('old/benchlens.json', { ...options, vdbenchVersion: '5.04.05' });
    const [finding, ...others] = await own.open('old/main.vdb', profile).diagnostics();
    expect([finding.message, others]).toEqual([
      expect.stringContaining('checked against 5.04.05'),
      [],
    ]);
  });

  test('are fetched from an editor that only announces a change', async () => {
    const capabilities = { workspace: { configuration: true } };
    const own = await ownEditor({ capabilities, settings: { disabledFindings: ['buffered-io'] } });
    const document = own.open('main.vdb', profile);
    await eventually(() => document.pushed()).toEqual(['buffered-io']);
    await change(own, null);
    await eventually(() => document.pushed()).toEqual([]);
  });
});

test('only a client that cannot be told to pull again is warned of includes', async () => {
  const own = await ownEditor({ capabilities: { textDocument: { diagnostic: {} } } });
  expect(own.offered.diagnosticProvider.interFileDependencies).toBe(true);
  expect(editor.offered.diagnosticProvider.interFileDependencies).toBe(false);
});

test('a client that does not pull gets diagnostics pushed, and nothing that it did not ask for', async () => {
  const own = await ownEditor({ capabilities: {} });
  own.write('sds', SD);
  const document = own.open('main.vdb', `include=./sds\n${WD}${RD}`);
  await eventually(() => document.pushed()).toEqual([]);
  document.replace('max', 'fast');
  await eventually(() => document.pushed()).toEqual(['invalid-value']);
  document.replace('fast', 'max');

  own.write('sds', 'sd=s,lun=a,size=1g');
  await eventually(() => document.pushed()).toEqual(['buffered-io']);
  const included = own.open('sds', `${SD}what=1`);
  await eventually(() => [document.pushed(), included.pushed()].flat()).toEqual([
    'unknown-keyword',
    'unknown-keyword',
  ]);
  document.close();
  await eventually(() => document.pushed()).toEqual([]);
  const methods = new Set(own.heard.map(({ method }) => method));
  expect([...methods]).toEqual(['textDocument/publishDiagnostics']);
});
