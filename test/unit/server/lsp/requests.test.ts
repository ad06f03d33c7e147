// The features are tested in test/unit/server/languages. These tests see that each reaches the editor rightly.
import { describe, expect, test } from 'vitest';
import { RD, SD, WD } from '#test/support/lspClient';
import { eventually, sharedEditor } from '#test/support/lspSuite';

const editor = await sharedEditor({ options: { isOwnClient: true } });
const otherEditor = await sharedEditor();

describe('editing', () => {
  test('a completion replaces the word, and opens the list of values', async () => {
    const document = editor.open('a.vdb', `${SD}wd=😀,xf\r\n`);
    const { items } = await document.askAfter('xf', 'completion');
    const item = items.find(({ label }) => label === 'xfersize');
    expect(document.with([item.textEdit])).toBe(`${SD}wd=😀,xfersize=\r\n`);
    expect(item.command.command).toBe('editor.action.triggerSuggest');
    expect(items.toSorted((a, b) => a.sortText.localeCompare(b.sortText))).toEqual(items);
  });

  test('a complete value has alternatives only for an editor that selects none by itself', async () => {
    const labelsIn = async (client, triggerKind) => {
      const document = client.open('a.vdb', `${SD}wd=w,rdpct=10`);
      const { items } = await document.askAfter('=10', 'completion', { context: { triggerKind } });
      return items.map(({ label }) => label);
    };
    expect((await labelsIn(editor, 1)).slice(0, 2)).toEqual(['10', '100']);
    expect(await labelsIn(editor, 3)).toEqual([]);
    expect(await labelsIn(otherEditor, 1)).toEqual([]);
  });

  test('a comma, in which a line may end, opens no list in other editors', async () => {
    const context = { triggerKind: 2, triggerCharacter: ',' };
    const itemsIn = async (client) =>
      (await client.open('a.vdb', `${SD}wd=w,`).askAfter('=w,', 'completion', { context })).items;
    expect(await itemsIn(editor)).not.toEqual([]);
    expect(await itemsIn(otherEditor)).toEqual([]);
  });

  test('include paths come from the disk', async () => {
    editor.write('paths/parts/sds', SD);
    const document = editor.open('paths/a.vdb', 'include=parts/');
    expect((await document.askAfter('/', 'completion')).items).toMatchObject([{ label: 'sds' }]);
  });

  test('a hover is Markdown', async () => {
    const { contents } = await editor.open('a.vdb', 'rd=r,el=5m').askAfter('el', 'hover');
    expect(contents).toEqual({ kind: 'markdown', value: expect.stringContaining('5 min') });
  });

  test('definition, references and links lead into a file that is not open', async () => {
    editor.write('go to/sds é', SD);
    const uri = editor.uri('go to/sds é');
    const document = editor.open('go to/a.vdb', `include=./sds é\n${WD}`);
    const name = { start: { line: 0, character: 3 }, end: { line: 0, character: 4 } };
    const use = { uri: document.uri, range: document.rangeAt(24, 25) };
    const references = (includeDeclaration) =>
      document.askAfter('sd=s', 'references', { context: { includeDeclaration } });
    expect(await document.askAfter('sd=s', 'definition')).toEqual([{ uri, range: name }]);
    expect(await references(true)).toEqual([{ uri, range: name }, use]);
    expect(await references(false)).toEqual([use]);
    expect(await document.askAfter('sd=s', 'documentHighlight')).toEqual([
      { range: use.range, kind: 2 },
    ]);
    expect(await document.ask('documentLink')).toEqual([
      { range: document.rangeOf('./sds é'), target: uri },
    ]);
  });

  test('a rename reaches each open includer, or says why not', async () => {
    const included = editor.open('rename/sds', SD);
    const includers = ['a', 'b'].map((name) =>
      editor.open(`rename/${name}`, `include=./sds\n${WD}`),
    );
    expect(await included.askAfter('sd=s', 'prepareRename')).toMatchObject({ placeholder: 's' });
    const { changes } = await included.askAfter('sd=s', 'rename', { newName: 'disk' });
    for (const document of [included, ...includers]) {
      expect(document.with(changes[document.uri])).toBe(document.text.replace('sd=s', 'sd=disk'));
    }
    await expect(included.askAfter('sd=s', 'rename', { newName: '4k' })).rejects.toThrow('number');
    await expect(included.askAfter('lun', 'prepareRename')).rejects.toThrow('Put the cursor');
  });

  test('outline, folds, hints and tokens', async () => {
    const document = editor.open('a.vdb', '# a\n# b\nsd=s,\n th=2\n');
    expect(await document.ask('documentSymbol')).toMatchObject([
      { name: 'sd=s', range: document.rangeOf('sd=s,\n th=2') },
    ]);
    expect(await document.ask('foldingRange')).toEqual([
      { startLine: 0, endLine: 1, kind: 'comment' },
      { startLine: 2, endLine: 3 },
    ]);
    expect(await document.ask('inlayHint', { range: document.rangeAt(0, 99) })).toEqual([
      { position: document.rangeOf('th').end, label: 'reads', paddingLeft: false },
    ]);
    const { tokenTypes } = editor.offered.semanticTokensProvider.legend;
    const [keyword, name, property] = ['keyword', 'class', 'property'].map((type) =>
      tokenTypes.indexOf(type),
    );
    const tokens = [
      [2, 0, 2, keyword, 0],
      [0, 3, 1, name, 1],
      [1, 1, 2, property, 0],
    ];
    expect((await document.ask('semanticTokens/full')).data).toEqual(tokens.flat());
  });

  test.each([
    [{ insertSpaces: true, tabSize: 3 }, '   '],
    [{ insertSpaces: false, tabSize: 3 }, '\t'],
  ])('formatting follows %j', async (options, indent) => {
    const document = editor.open('a.vdb', ' SD=s, \r\nlun=a\r\n\r\n\r\n');
    const edits = await document.ask('formatting', { options });
    expect(document.with(edits)).toBe(`sd=s,\r\n${indent}lun=a\r\n`);
  });
});

describe('code actions', () => {
  const text = `${SD}wd=w,sd=s,rdpct=70%,rhpct=5%\nrd=r,wd=w,io=max\n`;
  const actionsAt = (document, part, context = {}) =>
    document.ask('codeAction', {
      range: document.rangeOf(part),
      context: { diagnostics: [], triggerKind: 2, ...context },
    });
  const titles = (actions) => actions.map(({ title }) => title);
  const IGNORES = ['Ignore percent-negates here', 'Ignore percent-negates in this file'];

  test('are those of the finding under the cursor', async () => {
    const document = editor.open('a.vdb', text);
    const actions = await actionsAt(document, '70');
    expect(titles(actions)).toEqual(['Change to 70', ...IGNORES]);
    expect(actions[0]).toMatchObject({ kind: 'quickfix', isPreferred: true });
    expect(document.with(actions[0].edit.changes[document.uri])).toBe(text.replace('70%', '70'));
  });

  test('or else those of its line, with the fixes first and nothing twice', async () => {
    const actions = await actionsAt(editor.open('a.vdb', text), 'wd=w,sd');
    expect(titles(actions)).toEqual(['Change to 70', 'Change to 5', ...IGNORES]);
  });

  test('spell out abbreviations, with an edit that is fetched later', async () => {
    const document = editor.open('a.vdb', text);
    const [action] = await actionsAt(document, 'io');
    expect([action.title, action.edit]).toEqual(['Spell out all abbreviations', undefined]);
    const { edit } = await editor.connection.sendRequest('codeAction/resolve', action);
    expect(document.with(edit.changes[document.uri])).toBe(text.replace('io=', 'iorate='));
  });

  test('of one kind can be asked for anywhere', async () => {
    const document = editor.open('a.vdb', text);
    const actions = await actionsAt(document, '70', { only: ['refactor'], triggerKind: 1 });
    expect(titles(actions)).toEqual(['Spell out all abbreviations']);
  });
});

describe('benchlens/plan', () => {
  const sizesIn = ({ plan }) => plan.runs.map(({ workloads }) => workloads[0].xfersize);

  test('plans the buffer as it is shown', async () => {
    editor.write('plan.vdb', 'older text');
    const document = editor.open('plan.vdb', `${SD}${WD}${RD}forx=(4k,8k)`);
    const answer = await document.plan();
    expect(sizesIn(answer)).toEqual([4096, 8192]);
    expect(answer.plan.sources).toEqual([{ path: editor.path('plan.vdb'), text: document.text }]);
  });

  test('names the missing variables, and takes their values for that request alone', async () => {
    editor.write('ask/benchlens.json', { variables: { time: 10 } });
    const document = editor.open('ask/a.vdb', `${SD}${WD}${RD}el=$time,forx=$block`);
    expect(await document.plan()).toMatchObject({ missingVariables: ['block'] });
    const answer = await document.plan({ block: '16k', time: '99' });
    expect([sizesIn(answer), answer.plan.totalSeconds]).toEqual([[16_384], 10]);
    expect(await document.codes()).toEqual(['undefined-variable']);
  });

  test('gives the obstacles, even those that are switched off', async () => {
    const document = editor.open('a.vdb', `${SD}${WD}${RD}el=30s # benchlens-ignore invalid-value`);
    expect(await document.codes()).toEqual([]);
    expect((await document.plan()).obstacles).toMatchObject([{ span: { line: 4, column: 4 } }]);
  });

  test('gives null for a document that is not open', async () => {
    const params = { uri: editor.uri('closed.vdb') };
    expect(await editor.connection.sendRequest('benchlens/plan', params)).toBeNull();
  });

  test('reads an include afresh, and a change is announced', async () => {
    editor.write('fresh/wd', WD);
    const document = editor.open('fresh/a.vdb', `${SD}include=./wd\n${RD}`);
    await document.diagnostics();
    editor.write('fresh/wd', 'wd=w,sd=s,xf=1m');
    expect(sizesIn(await document.plan())).toEqual([1_048_576]);
    await eventually(() => editor.count('benchlens/plansChanged')).toBeGreaterThan(0);
  });

  test('a change is announced also where only plans were asked for', async () => {
    editor.write('only/wd', WD);
    const document = editor.open('only/a.vdb', `${SD}include=./wd\n${RD}`);
    await document.plan();
    editor.open('only/wd', 'wd=w,sd=s,xf=1m');
    expect(sizesIn(await document.plan())).toEqual([1_048_576]);
    expect(editor.count('benchlens/plansChanged')).toBeGreaterThan(0);
  });

  test("a document's own edit is not announced", async () => {
    const document = editor.open('a.vdb', SD + WD + RD);
    await document.diagnostics();
    document.replace('max', '100');
    await document.plan();
    expect(editor.heard).toEqual([]);
  });
});
