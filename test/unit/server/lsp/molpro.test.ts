import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TEXTS } from '#test/support/molproTexts';
import { RD, SD, WD } from '#test/support/lspClient';
import { eventually, sharedEditor } from '#test/support/lspSuite';

const editor = await sharedEditor();
const open = (name, text) => editor.open(name, text, 'molpro');

function actionsAt(document, part) {
  return document.ask('codeAction', {
    range: document.rangeOf(part),
    context: { diagnostics: [] },
  });
}

describe('a Molpro document', () => {
  test('is checked as such, beside a profile', async () => {
    const input = open('a.inp', 'iotset');
    const profile = editor.open('a.vdb', SD + WD + RD);
    expect([await input.codes(), await profile.codes()]).toEqual([['misspelt-command'], []]);
  });

  test('gets a fix, then settings, then a plan', async () => {
    const document = open('b.inp', '***,disk\niotset\n');
    const [fix] = await actionsAt(document, 'iotset');
    expect(document.with(fix.edit.changes[document.uri])).toBe('***,disk\niotest\n');
    document.replace('iotset', 'iotest');
    const [add] = await actionsAt(document, 'iotest');
    expect(document.with(add.edit.changes[document.uri])).toMatch(/\n!io_test length=.*\niotest/);
    const { plan } = await document.plan();
    expect(plan.runs.map(({ rd }) => rd)).toEqual(['SW', 'SR', 'SL']);
  });

  test('has hover, completion, definition, outline and folding', async () => {
    const document = open('c.inp', 'memory,1,g\ndo i=1,2\n{hf}\nx=i\nenddo\ngprint,');
    expect((await document.askAfter('memory', 'hover')).contents.value).toContain('8 GB');
    const { items } = await document.askAfter('gprint,', 'completion');
    expect(items.map(({ label }) => label)).toContain('io');
    const [target] = await document.askAfter('x=i', 'definition');
    expect(target.range.start).toEqual({ line: 1, character: 3 });
    const symbols = await document.ask('documentSymbol');
    expect(symbols).toMatchObject([{ name: 'do', children: [{ name: 'hf' }] }]);
    expect(await document.ask('foldingRange')).toEqual([{ startLine: 1, endLine: 3 }]);
  });

  test("is left alone by Vdbench's own features", async () => {
    const document = open('d.inp', 'rd = 1, sd=2');
    const options = { tabSize: 2, insertSpaces: true };
    expect(await document.ask('formatting', { options })).toBeNull();
    expect(await document.ask('semanticTokens/full')).toEqual({ data: [] });
  });

  test('speaks for an open file that it includes, and sees its unsaved text', async () => {
    const part = open('part.inp', 'enddo');
    const main = open('e.inp', 'do i=1,2\nINCLUDE part.inp');
    expect([await main.codes(), await part.codes()]).toEqual([[], []]);
    part.replace('enddo', 'hf');
    expect(await main.codes()).toEqual(['unbalanced-block']);
  });

  test('notices a missing file once it is there', async () => {
    const document = open('f.inp', 'geometry=late.xyz');
    expect(await document.codes()).toEqual(['file-not-found']);
    editor.write('late.xyz', 'He 0 0 0');
    await eventually(() => document.codes()).toEqual([]);
  });

  test('obeys benchlens.json', async () => {
    editor.write('quiet/benchlens.json', { disabledFindings: ['misspelt-command'] });
    expect(await open('quiet/g.inp', 'iotset').codes()).toEqual([]);
  });

  test('past a limit has one finding, and recovers', async () => {
    const document = open('h.inp', '{'.repeat(1_000));
    expect(await document.codes()).toEqual(['limit-exceeded']);
    expect(await document.ask('documentSymbol')).toBeNull();
    document.change([{ text: 'hf' }]);
    expect(await document.codes()).toEqual([]);
  });

  test('after an edit gets the same answer as a fresh one', async () => {
    const answers = async (document) => [await document.diagnostics(), await document.plan()];
    // The protocol's documents miscount lines after an edit that splits or joins a CRLF.
    const texts = TEXTS.map((text) => text.replaceAll('\r', ''));
    const holds = async (text, put, from, length) => {
      const edited = open('i.inp', text);
      await edited.diagnostics();
      const start = from % (text.length + 1);
      edited.change([{ range: edited.rangeAt(start, start + length), text: put }]);
      const afterEdit = await answers(edited);
      edited.close();
      const fresh = open('i.inp', edited.text);
      expect(afterEdit).toEqual(await answers(fresh));
      fresh.close();
    };
    const property = fc.asyncProperty(texts, texts, fc.nat(), fc.nat(20), holds);
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});
