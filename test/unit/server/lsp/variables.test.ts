import { beforeEach, describe, expect, test } from 'vitest';
import { RD, SD, WD } from '#test/support/lspClient';
import { ownEditor, sharedEditor } from '#test/support/lspSuite';

const ASK = 'benchlens/variables';
const editor = await sharedEditor({ options: { isOwnClient: true, keepsVariables: true } });
const BLOCK = `${SD}wd=w,sd=s,xfersize=$block\n${RD}`;

let given;
beforeEach(() => {
  given = new Map();
  editor.answers[ASK] = ({ uri }) => given.get(uri);
});

function give(name, variables, secretVariables = []) {
  given.set(editor.uri(name), { variables, secretVariables });
  return editor.connection.sendNotification('benchlens/variablesChanged');
}

const sizesIn = ({ plan }) => plan.runs.map(({ workloads }) => workloads[0].xfersize);
const hoverText = async (document, part) => (await document.askAfter(part, 'hover')).contents.value;
const actionsAt = (document, range) =>
  document.ask('codeAction', { range, context: { diagnostics: [], only: ['quickfix'] } });

describe('a value given in the editor', () => {
  test('is the same in diagnostics, hover, completion and the plan, as it changes', async () => {
    const document = editor.open('a.vdb', BLOCK);
    expect(await document.codes()).toEqual(['undefined-variable']);
    await give('a.vdb', { block: '8k' });
    expect(await document.codes()).toEqual([]);
    expect(await hoverText(document, '$bl')).toContain('The variable block is **8k**.');
    expect(JSON.stringify(await document.askAfter('$bl', 'completion'))).toContain('"8k"');
    expect(sizesIn(await document.plan())).toEqual([8192]);
    await give('a.vdb', { block: '1000' });
    expect(await document.codes()).toEqual(['unaligned-size']);
    expect(sizesIn(await document.plan())).toEqual([1000]);
    expect(editor.count('workspace/diagnostic/refresh')).toBe(2);
  });

  test('is what a finding advises, where the command line has --var', async () => {
    const document = editor.open('a.vdb', BLOCK);
    const { items } = await document.ask('diagnostic');
    expect(items[0].message).toMatch(
      /in benchlens.json, or use the quick fix "Set value…". Otherwise, Run .* ask for it.$/,
    );
    expect((await document.plan()).obstacles[0].message).toMatch(/in benchlens.json.$/);
  });

  test('is not asked for again while the user types', async () => {
    await give('a.vdb', { block: '8k' });
    const document = editor.open('a.vdb', BLOCK);
    for (const rate of ['iorate=1', 'iorate=10', 'iorate=100']) {
      document.change([{ text: BLOCK.replace('iorate=max', rate) }]);
      expect(await document.codes()).toEqual([]);
    }
    expect(editor.count(ASK)).toBe(1);
  });

  test('belongs to one profile, and gives way to benchlens.json', async () => {
    editor.write('fixed/benchlens.json', { variables: { block: '64k' } });
    await give('fixed/a.vdb', { block: '8k' });
    expect(sizesIn(await editor.open('fixed/a.vdb', BLOCK).plan())).toEqual([65_536]);
    expect(await editor.open('other.vdb', BLOCK).codes()).toEqual(['undefined-variable']);
  });

  test("gives way to a side's value, as benchlens.json does", async () => {
    editor.write('fixed/benchlens.json', { variables: { block: '64k' } });
    const document = editor.open('fixed/a.vdb', BLOCK);
    const request = { uri: document.uri, overrides: { block: '4k' } };
    expect(sizesIn(await editor.connection.sendRequest('benchlens/plan', request))).toEqual([4096]);
    expect(sizesIn(await document.plan())).toEqual([65_536]);
  });

  test('reaches the diagnostics when only a run has noticed it', async () => {
    const document = editor.open('a.vdb', BLOCK);
    expect(await document.codes()).toEqual(['undefined-variable']);
    given.set(document.uri, { variables: { block: '4k' } });
    expect(sizesIn(await document.plan())).toEqual([4096]);
    expect(await document.codes()).toEqual([]);
  });

  test.each([[{ variables: { block: '' } }], [{ variables: { block: 4 } }], ['nonsense']])(
    'counts as missing where the answer is %j',
    async (answer) => {
      given.set(editor.uri('a.vdb'), answer);
      expect(await editor.open('a.vdb', BLOCK).codes()).toEqual(['undefined-variable']);
    },
  );
});

describe('a secret value', () => {
  /** All that the editor could show, with the cursor after each of the signs in the text. */
  async function everythingShown(document) {
    const range = document.rangeAt(0, document.text.length);
    const asked = [
      ...['diagnostic', 'documentSymbol', 'documentLink'].map((method) => document.ask(method)),
      document.ask('inlayHint', { range }),
      actionsAt(document, range),
      ...[...document.text.matchAll(/[$=]/g)].flatMap(({ index }) => {
        const position = document.rangeAt(index, index + 1).end;
        return ['hover', 'completion', 'prepareRename'].map((method) =>
          document.ask(method, { position }).catch(String),
        );
      }),
    ];
    return JSON.stringify([await Promise.all(asked), editor.heard, editor.errors()]);
  }

  // prettier-ignore
  test.each([
    ['token', `sd=s,lun=data.$token,size=$token\n${WD}${RD}`],
    ['token', `include=$token\n${SD}${WD}${RD}`],
    ['p', `startcmd="login --password $p"\n${SD}${WD}${RD}`],
    ['p', `startcmd="login $p"\nsd=s,lun=$p,size=$p\n${WD}${RD}`],
    ['p', `${SD}wd=w,sd=s,xfersize=$\n${RD}`],
  ])('of $%s is shown nowhere in %j', async (name, text) => {
    await give('a.vdb', { [name]: 'Zebra7typed' }, [name]);
    expect(await everythingShown(editor.open('a.vdb', text))).not.toMatch(/zebra/i);
  });

  test('reaches a run only while its place hides it', async () => {
    await give('a.vdb', { p: 'Zebra7typed' }, ['p']);
    const document = editor.open('a.vdb', `startcmd="login --password $p"\n${SD}${WD}${RD}`);
    expect((await document.plan()).plan.variables).toEqual({ p: 'Zebra7typed' });
    document.replace('--password ', '');
    expect(await document.plan()).toMatchObject({
      missingVariables: ['p'],
      obstacles: [{ message: expect.stringContaining('was given as a secret'), span: { line: 1 } }],
    });
    document.replace(' $p', '');
    expect((await document.plan()).plan.variables).toEqual({});
  });
});

describe('"Set value…"', () => {
  const commandsIn = (actions) =>
    actions.flatMap(({ title, command }) => (command ? [[title, ...command.arguments]] : []));

  test('comes first, and names the profile and the one variable', async () => {
    const document = editor.open('a.vdb', `${SD}wd=w,sd=s,xfersize=$block,rdpct=$reads\n${RD}`);
    const [first] = await actionsAt(document, document.rangeOf('block'));
    expect(first).toMatchObject({
      title: 'Set value…',
      command: { command: 'benchlens.setVariables', arguments: [document.uri, 'block'] },
    });
    expect(commandsIn(await actionsAt(document, document.rangeOf('wd=w,sd')))).toEqual([
      ['Set value of $block…', document.uri, 'block'],
      ['Set value of $reads…', document.uri, 'reads'],
    ]);
  });

  test("sets the includer's value for a variable in an included file", async () => {
    const included = editor.open('inc/wds', 'wd=w,sd=s,xfersize=$block\n');
    const main = editor.open('inc/a.vdb', `${SD}include=./wds\n${RD}`);
    const expected = [['Set value…', main.uri, 'block']];
    expect(commandsIn(await actionsAt(included, included.rangeOf('block')))).toEqual(expected);
    expect(commandsIn(await actionsAt(main, main.rangeOf('./wds')))).toEqual(expected);
  });

  test('is not offered for braces, which no value would help', async () => {
    const document = editor.open('a.vdb', BLOCK.replace('$block', '${block}'));
    const actions = await actionsAt(document, document.rangeOf('block'));
    expect([actions[0].title, commandsIn(actions)]).toEqual(['Change to $block', []]);
  });

  test('is not offered to another editor, which is not asked for values either', async () => {
    const other = await ownEditor();
    const document = other.open('a.vdb', BLOCK);
    expect(commandsIn(await actionsAt(document, document.rangeOf('block')))).toEqual([]);
    expect(other.count(ASK)).toBe(0);
  });
});
