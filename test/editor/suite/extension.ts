import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  commands,
  languages,
  Position,
  Range,
  Uri,
  window,
  workspace,
  WorkspaceEdit,
} from 'vscode';
import { profile } from '#test/support/profiles';

const path = (name) => join(workspace.workspaceFolders[0].uri.fsPath, name);

async function open(name, text) {
  writeFileSync(path(name), text);
  return (await window.showTextDocument(Uri.file(path(name)))).document;
}

async function until(look) {
  for (let tries = 0; tries < 400; tries++) {
    const found = await look();
    if (found) return found;
    await sleep(100);
  }
  throw new Error(`Gave up waiting for ${look.toString()}`);
}

async function hoverAt({ uri }, line, character) {
  const position = new Position(line, character);
  const hovers = await commands.executeCommand('vscode.executeHoverProvider', uri, position);
  const text = hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join('\n');
  return text.replaceAll('\\', '');
}

async function lensesOf({ uri }) {
  const lenses = await commands.executeCommand('vscode.executeCodeLensProvider', uri);
  return lenses.map(({ command }) => command.title).join('|');
}

const findingIn = ({ uri }, code) =>
  languages.getDiagnostics(uri).find((found) => (found.code.value ?? found.code) === code);

describe('BenchLens', () => {
  it('recognises a profile by its content, and nothing else', async () => {
    const others = [
      await open('notes.txt', 'Remember to set rd=rd1 and iorate=max.\nThen go home.\n'),
      await open('app.conf', 'size=10\nthreads=4\n'),
      await open('chosen.mine', profile()),
      await open('script.sh', profile()),
    ];
    for (const name of ['plain', 'a.txt', 'a.cfg', 'a.conf']) {
      const document = await open(name, profile());
      await until(() => document.languageId === 'vdbench');
    }
    assert.ok(others.every(({ languageId }) => languageId !== 'vdbench'));
  });

  it('leaves a profile alone once the user has given it another language', async () => {
    const document = await open('mine.txt', profile());
    await until(() => document.languageId === 'vdbench');
    await languages.setTextDocumentLanguage(document, 'plaintext');
    await window.activeTextEditor.edit((edit) => edit.insert(new Position(0, 0), '# more\n'));
    await sleep(1500);
    assert.equal(document.languageId, 'plaintext');
  });

  it('offers a fix for a finding, and links it to the manual', async () => {
    const document = await open('typo.vdb', profile({ wd: 'rdpct=70%' }));
    const finding = await until(() =>
      languages.getDiagnostics(document.uri).find(({ range }) => range.start.line === 1),
    );
    assert.equal(finding.code.target.path, 'benchlens.explainFinding');
    const [fix] = await commands.executeCommand(
      'vscode.executeCodeActionProvider',
      document.uri,
      finding.range,
    );
    await workspace.applyEdit(fix.edit);
    assert.equal(document.lineAt(1).text, 'wd=wd1,sd=sd1,rdpct=70');
  });

  it('shows the plan, and keeps it up to date', async () => {
    const document = await open('plan.vdb', profile({ rd: 'forthreads=(1,2)' }));
    const editor = window.activeTextEditor;
    await commands.executeCommand('benchlens.showPlan', document.uri);
    const page = workspace.textDocuments.find(({ uri }) => uri.scheme === 'benchlens');
    assert.match(page.getText(), /^2 points · 4 s[^]*threads=2[^]*a\.dat/);
    const end = document.lineAt(2).range.end.translate(0, -1);
    await editor.edit((edit) => edit.insert(end, ',4'));
    await until(() => page.getText().startsWith('3 points · 6 s'));
  });

  it('runs a profile that was never saved', async () => {
    const content = profile({ sd: 'lun=untitled.dat,size=1m' });
    const document = await workspace.openTextDocument({ language: 'vdbench', content });
    await window.showTextDocument(document);
    assert.equal((await commands.executeCommand('benchlens.run')).status, 'completed');
    assert.ok(existsSync(path('untitled.dat')));
    assert.match(await hoverAt(document, 2, 4), /Last measured: rd=rd1/);
  });

  it('keeps a full result through a smoke test, and greys it when an include changes', async () => {
    const included = await open('mix.txt', 'wd=wd1,sd=sd1,rdpct=70\n');
    const text = 'sd=sd1,lun=b.dat,size=1m\ninclude=mix.txt\nrd=rd1,wd=wd1,iorate=200,elapsed=3';
    const document = await open('main.vdb', text);
    await commands.executeCommand('benchlens.runRd', document.uri, 'rd1');
    const full = await hoverAt(document, 2, 4);
    assert.match(full, /\d+ IOPS/);
    assert.ok((await commands.executeCommand('benchlens.smokeTest', document.uri)).request.smoke);
    assert.equal(await hoverAt(document, 2, 4), full);
    assert.match(await hoverAt(included, 0, 4), /Last measured: wd=wd1 in rd=rd1/);

    const editor = await window.showTextDocument(included);
    await editor.edit((edit) => edit.replace(new Range(0, 20, 0, 22), '30'));
    await until(async () => (await hoverAt(document, 2, 4)).includes('rdpct of wd=wd1: 70 → 30'));
  });

  it('cancels a run, and resumes it with the points that it lacks', async () => {
    const text = `${profile({ sd: 'lun=c.dat,size=1m' })}\nrd=rd2,wd=wd1,iorate=300,elapsed=4`;
    const document = await open('long.vdb', text);
    const running = commands.executeCommand('benchlens.run', document.uri);
    await until(async () => {
      const folder = Uri.file(path('.benchlens/results'));
      const logs = (await workspace.fs.readDirectory(folder))
        .map(([id]) => join(folder.fsPath, id, 'engine.log'))
        .filter((log) => existsSync(log));
      return logs.some((log) => readFileSync(log, 'utf8').includes('"run":1'));
    });
    await commands.executeCommand('benchlens.cancel');
    assert.equal((await running).status, 'cancelled');
    assert.match(await lensesOf(document), /Resume/);
    const click = (id) => commands.executeCommand(`benchlens.${id}`, document.uri);
    const doubleClick = async (id) => (await Promise.all([click(id), click(id)])).filter(Boolean);
    assert.equal((await doubleClick('smokeTest')).length, 1);
    assert.match(await lensesOf(document), /Resume/);
    const [{ points }, ...others] = await doubleClick('resume');
    assert.deepEqual(others, []);
    assert.equal(points.map(({ name }) => name).join(), 'rd2');
    assert.doesNotMatch(await lensesOf(document), /Resume/);
  });

  it('follows a profile that is renamed while it runs', async () => {
    const { uri } = await open(
      'before.vdb',
      profile({ sd: 'lun=d.dat,size=1m', rd: 'elapsed=60' }),
    );
    const running = commands.executeCommand('benchlens.run', uri);
    await until(async () => (await lensesOf({ uri })).includes('Cancel'));
    const renamed = Uri.file(path('after.vdb'));
    const edit = new WorkspaceEdit();
    edit.renameFile(uri, renamed);
    await workspace.applyEdit(edit);
    const { document } = await window.showTextDocument(renamed);
    await until(async () => (await lensesOf(document)).includes('Cancel'));
    await commands.executeCommand('benchlens.cancel');
    assert.equal((await running).profile, 'after.vdb');
  });

  it('puts a refusal on the line that caused it', async () => {
    const document = await open('lost.vdb', `# one\n${profile({ sd: 'lun=no/a.dat,size=1m' })}`);
    await commands.executeCommand('benchlens.run', document.uri);
    const { range } = await until(() => findingIn(document, 'missing-folder'));
    assert.equal(document.getText(range), 'lun=no/a.dat');
  });
});
