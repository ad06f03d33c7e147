import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import {
  commands,
  ProgressLocation,
  QuickPickItemKind,
  window,
  Range,
  Uri,
  workspace,
  WorkspaceEdit,
} from 'vscode';
import type { QuickPickItem } from 'vscode';
import { CONFIGURATION_FILE, type LoadedConfiguration } from '#common/configuration';
import { describeError } from '#common/errors';
import { writeNew } from '#common/files/atomic';
import type { Problem } from '#common/record';
import { NOT_UTF8, UNDECODED } from '#common/source';
import { connectionTo, findKind, TARGET_KINDS, type TargetSettings } from '#common/targets';
import type { AttachPrompt } from '#common/targets/kind';
import { ssh } from '#common/targets/ssh';
import { engineStates, probeText } from '#report/text/probe';
import { engineTitle } from '#results/tools';
import { SUDO_REMEDY } from '#run/preflight/rules';
import { findTarget, LOCAL, listTargets } from '#run/targets';
import { readSshHosts } from '#run/targets/sshHosts';
import type { Probe, TargetAddress } from '#run/targets/target';
import { escapeLabel, escapeMessage, showInfo } from '../messages';
import { diskPathOf, currentFolder, findProjectFolder } from '../paths';
import type { Services } from '../services';

interface Action extends QuickPickItem {
  readonly act?: () => unknown;
}

interface CurrentConfiguration {
  readonly configured: LoadedConfiguration;
  readonly change: (changes: readonly ConfigurationEdit[]) => Promise<void>;
}

interface ConfigurationEdit {
  readonly at: readonly string[];
  readonly value: unknown;
}

/** Offers the hosts of the user's SSH configuration. A target is saved only once it has answered. */
export async function attachTarget(services: Services): Promise<void> {
  const { configured, change } = await openConfiguration(services);
  const known = listTargets(configured);
  const attach = async (prompt: AttachPrompt<TargetSettings>, given?: string): Promise<void> => {
    const options = {
      title: prompt.question,
      placeHolder: prompt.example,
      ignoreFocusOut: true,
      validateInput: (typed: string) => prompt.findProblem?.(typed.trim()),
    };
    const answer = given ?? (await window.showInputBox(options))?.trim();
    const wanted = answer && prompt.parse(answer);
    if (!wanted) return;
    const { description } = connectionTo(wanted);
    const same = [...known].find(
      ([, settings]) => connectionTo({ settings }).description === description,
    );
    const [name, settings] = same ?? [freeName(wanted.name, known), wanted.settings];
    await describeTarget(services, { name, settings, home: findTarget(configured, LOCAL).home });
    const added = same ? [] : [{ at: ['targets', name], value: settings }];
    await change([...added, { at: ['defaultTarget'], value: name }]);
  };
  await choose('Attach which target?', [
    ...readSshHosts().map(({ alias, hostName }) => ({
      label: `$(remote) ${escapeLabel(alias)}`,
      description: escapeLabel(hostName ?? ''),
      act: () => attach(ssh.attach, alias),
    })),
    { label: '', kind: QuickPickItemKind.Separator },
    ...TARGET_KINDS.flatMap(({ attach: prompt }) =>
      prompt ? { label: prompt.label, act: () => attach(prompt) } : [],
    ),
  ]);
}

export async function switchTarget(services: Services): Promise<void> {
  const { configured, change } = await openConfiguration(services);
  const attached = configured.configuration.defaultTarget ?? LOCAL;
  const command = (label: string, id: string): Action => ({
    label,
    act: () => commands.executeCommand(`benchlens.${id}`),
  });
  await choose('On which target should profiles run?', [
    ...[...listTargets(configured)].map(([name, settings]) => ({
      label: `$(${name === attached ? 'check' : 'blank'}) ${escapeLabel(name)}`,
      description: escapeLabel(connectionTo({ settings }).description),
      act: () => name !== attached && change([{ at: ['defaultTarget'], value: name }]),
    })),
    { label: '', kind: QuickPickItemKind.Separator },
    command('$(add) Attach Target…', 'attachTarget'),
    command('$(gear) Choose Engine…', 'chooseEngine'),
    command('$(info) Describe Target', 'describeTarget'),
  ]);
}

export async function chooseEngine(services: Services): Promise<void> {
  const { configured, change } = await openConfiguration(services);
  const address = findTarget(configured);
  const { name, settings } = address;
  const choice = (engine: string, detail: string): Action => ({
    label: `$(${engine === (settings.engine ?? 'auto') ? 'check' : 'blank'}) ${engineTitle(engine)}`,
    description: escapeLabel(detail),
    act: () =>
      change([
        { at: ['targets', name, 'kind'], value: settings.kind },
        { at: ['targets', name, 'engine'], value: engine === 'auto' ? undefined : engine },
      ]),
  });
  await choose(`Which engine should do the I/O on ${name}?`, [
    choice('auto', 'the first installed engine that supports all the settings of the profile'),
    ...engineStates(await probeAgain(services, address)).map((engine) =>
      choice(engine.name, engine.version ?? engine.problem ?? ''),
    ),
  ]);
}

/** A button that sets `sudo` for the attached target, if a device was refused for want of root. */
export function offerSudo(
  services: Services,
  problems: readonly Problem[],
): Record<string, () => Promise<void>> {
  const isWanted = problems.some(({ message }) => message.endsWith(SUDO_REMEDY));
  const path = currentPath();
  const address = isWanted ? services.targets.attachedTo(path)?.address : undefined;
  if (!address || connectionTo(address).usesSudo) return {};
  const { name, settings } = address;
  if (!('sudo' in findKind(settings).schema.shape)) return {};
  const useSudo = async (): Promise<void> => {
    const { change } = await openConfiguration(services, path);
    await change([
      { at: ['targets', name, 'kind'], value: settings.kind },
      { at: ['targets', name, 'sudo'], value: true },
    ]);
    showInfo(`Runs on ${name} now use sudo. Run the profile again.`);
  };
  return { [`Use sudo on ${name}`]: useSudo };
}

export async function findAttachedTarget(services: Services): Promise<TargetAddress> {
  return findTarget((await openConfiguration(services)).configured);
}

export async function describeTarget(services: Services, given?: TargetAddress): Promise<void> {
  const address = given ?? (await findAttachedTarget(services));
  const text = probeText(address.name, await probeAgain(services, address));
  await services.pages.show(`Target ${address.name}`, '', () => text);
}

async function probeAgain({ targets }: Services, address: TargetAddress): Promise<Probe> {
  const title = escapeMessage(`Checking target ${address.name}`);
  targets.forget(address);
  try {
    return await window.withProgress({ location: ProgressLocation.Notification, title }, () =>
      targets.probe(address),
    );
  } catch (error) {
    // It is no refused run, and so is shown as a plain error.
    throw new Error(describeError(error), { cause: error });
  }
}

function currentPath(): string | undefined {
  const uri = window.activeTextEditor?.document.uri;
  const folder = currentFolder();
  return (uri && diskPathOf(uri)) ?? (folder && join(folder, 'profile'));
}

async function openConfiguration(
  { targets }: Services,
  path = currentPath(),
): Promise<CurrentConfiguration> {
  if (!path)
    throw new Error(
      'Open a folder or a saved profile first. Targets are stored there, in benchlens.json.',
    );
  const configured = await targets.readConfiguration(path);
  const change = async (changes: readonly ConfigurationEdit[]): Promise<void> => {
    const file = configured.path ?? join(findProjectFolder(path), CONFIGURATION_FILE);
    await editConfiguration(file, changes);
    targets.refresh();
  };
  return { configured, change };
}

async function choose(title: string, choices: readonly Action[]): Promise<void> {
  await (await window.showQuickPick(choices, { title }))?.act?.();
}

function freeName(wanted: string, taken: ReadonlyMap<string, unknown>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
  return name;
}

/** Changes `benchlens.json` through the editor, which keeps its comments, layout and encoding. */
async function editConfiguration(
  file: string,
  changes: readonly ConfigurationEdit[],
): Promise<void> {
  if (!existsSync(file)) writeNew(file, '{}\n');
  const document = await workspace.openTextDocument(Uri.file(file));
  if (document.isDirty) throw new Error(`${file} has unsaved changes. Save it first.`);
  // Saving would write U+FFFD in the place of the bytes that did not decode.
  if (document.getText().includes(UNDECODED)) throw new Error(`${file} ${NOT_UTF8}`);

  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const text = changes.reduce(
    (before, { at, value }) =>
      applyEdits(before, modify(before, [...at], value, { formattingOptions })),
    document.getText(),
  );
  if (text === document.getText()) return;
  const edit = new WorkspaceEdit();
  edit.replace(document.uri, new Range(0, 0, document.lineCount, 0), text);
  const isSaved = (await workspace.applyEdit(edit)) && (await document.save());
  if (!isSaved)
    throw new Error(
      `${file} could not be saved. Check that the file is writable and that the disk is not full.`,
    );
}
