import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { describeIf, program } from '#test/support/needs';
import { RD, SD, WD } from '#test/support/lspClient';
import { ownEditor, sharedEditor } from '#test/support/lspSuite';

const editor = await sharedEditor();

/** The text gets this finding, every request gets an answer, and the next profile is served. */
async function check(text, code) {
  const document = editor.open('hard.vdb', text);
  expect(await document.codes()).toContain(code);
  const range = document.rangeAt(text.length, text.length);
  const params = {
    position: range.end,
    range,
    options: { insertSpaces: true, tabSize: 2 },
    context: { diagnostics: [], includeDeclaration: true },
  };
  const methods = [
    ['completion', 'hover', 'definition', 'references', 'documentHighlight', 'codeAction'],
    ['documentSymbol', 'foldingRange', 'documentLink', 'formatting', 'inlayHint'],
    ['semanticTokens/full'],
  ].flat();
  await Promise.all(methods.map((method) => document.ask(method, params)));
  expect((await document.plan()).obstacles).not.toEqual([]);

  document.change([{ text: SD + WD + RD }]);
  expect(await document.codes()).toEqual([]);
  expect(editor.errors()).toBe('');
}

describe('the server lives on after', () => {
  // prettier-ignore
  test.each([
    ['a sweep of a billion points', `${SD}${WD}rd=r,wd=w,io=(1-1000,1),th=(1-1000,1),forx=(1k-1000k,1k)`, 'too-many-runs'],
    ['a range of a billion names', `${SD}wd=w,sd=(sd1-sd999999999)`, 'limit-exceeded'],
    ['a huge count', 'sd=s,lun=a,count=(1,999999999)', 'limit-exceeded'],
    ['a file that includes itself', `${SD}include=./hard.vdb`, 'bad-include'],
    ['a folder as an include', 'include=./', 'bad-include'],
    ['binary text', `${SD}\0\u0001\ud800`, 'unreadable-file'],
    ['too many lines', 'el=1\n'.repeat(33_000), 'limit-exceeded'],
    ['deep nesting', `rd=r,wd=${'('.repeat(60_000)}`, 'unclosed-list'],
    ['a buffer that is too large', '#'.repeat(9 * 1024 * 1024), 'unreadable-file'],
  ])('%s', (_, text, code) => check(text, code));

  test('an include of 100 MB', async () => {
    editor.write('large', '');
    truncateSync(editor.path('large'), 100_000_000);
    await check('include=./large', 'bad-include');
  });

  describeIf(program('mkfifo'), 'a named pipe', () => {
    test('as an include', async () => {
      execFileSync('mkfifo', [editor.path('pipe')]);
      await check('include=./pipe', 'bad-include');
    });
  });

  test('two open files that include each other', async () => {
    editor.open('other.vdb', 'include=./hard.vdb');
    const document = editor.open('hard.vdb', 'include=./other.vdb');
    expect(await document.codes()).toContain('bad-include');
  });

  test('requests that make no sense', async () => {
    const document = editor.open('a.vdb', SD + WD + RD);
    const position = { line: 1e6, character: 1e6 };
    expect(await document.ask('hover', { position })).toBeNull();
    await expect(document.ask('hover')).rejects.toMatchObject({ code: -32_603 });
    await expect(document.ask('unheardOf')).rejects.toMatchObject({ code: -32_601 });
    expect(await document.codes()).toEqual([]);
  });
});

describe('the server ends', () => {
  async function watching() {
    const own = await ownEditor();
    await own.open('a.vdb', 'include=./missing').diagnostics();
    return own;
  }

  test('cleanly when it is asked to', async () => {
    const own = await watching();
    expect(await own.connection.sendRequest('shutdown')).toBeNull();
    await own.connection.sendNotification('exit');
    expect([await own.exited, own.errors()]).toEqual([0, '']);
  });

  test('when its editor is gone', async () => {
    const own = await watching();
    own.server.stdin.end();
    expect([await own.exited, own.errors()]).toEqual([1, '']);
  });
});
