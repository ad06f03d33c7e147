import { basename, posix } from 'node:path';
import { commands, Uri, window, workspace, type ExtensionContext, type TextDocument } from 'vscode';
import { errorProblems } from '#common/errors';
import type { Plan } from '#common/plan';
import { hideInPlan } from '#common/plan/secrets';
import { connectionTo } from '#common/targets';
import { FILE_KINDS, listRunnable } from '#languages';
import { planText } from '#report/text/plan';
import type { StoredRecord } from '#results/store';
import { exportFioJob } from '#run/engines/fio/export';
import { isResumable } from '#run/lifecycle/resume';
import { listStoragePaths } from '#run/preflight/uses';
import { importResults } from './importing';
import { showInfo } from './messages';
import { newProfile, openSample, openWalkthrough } from './newProfile';
import { newObservedProfile } from './observedProfile';
import { diskPathOf, fileOf, requireDiskPath } from './paths';
import type { OpenProfile } from './profiles';
import { createResultCommands, showCharts } from './results/commands';
import { cancelRun } from './running/cancelling';
import { forgetConsent } from './running/consent';
import { runProfile } from './running/launch';
import { compareInTurns, rerunTurns } from './running/turns';
import { askForVariables, planOrAsk } from './running/variables';
import type { EditorCommand, Services } from './services';
import { attachTarget, chooseEngine, describeTarget, switchTarget } from './targets/attach';
import { logIn } from './targets/login';
import { removeScratchData } from './targets/scratch';

/** By id. Those that act on a profile take its URI, and without one the active editor's. */
export function createCommands(
  services: Services,
  context: ExtensionContext,
): Record<string, EditorCommand> {
  const onProfile =
    (action: (services: Services, profile: OpenProfile, name?: string) => unknown): EditorCommand =>
    async (uri, name) =>
      action(services, await requireProfile(services, uri), asString(name));
  const manualPage = (name: string): Uri => Uri.joinPath(context.extensionUri, 'docs', name);
  return {
    'benchlens.run': onProfile((_, profile) => runProfile(services, profile, {})),
    'benchlens.smokeTest': onProfile((_, profile) =>
      runProfile(services, profile, { smoke: true }),
    ),
    'benchlens.runRd': async (uri, rd, engine) =>
      runRd(services, await requireProfile(services, uri), asString(rd), asString(engine)),
    'benchlens.runThreeTimes': onProfile((_, profile, rd) =>
      runProfile(services, profile, { repeat: 3, rds: rd === undefined ? undefined : [rd] }),
    ),
    'benchlens.compareInTurns': onProfile(compareInTurns),
    'benchlens.resume': onProfile(resumeProfile),
    'benchlens.cancel': (subject) => cancelRun(services, subject),
    'benchlens.showPlan': onProfile(showPlan),
    'benchlens.setVariables': onProfile(askForVariables),
    'benchlens.exportFio': onProfile(exportForFio),
    'benchlens.showResults': onProfile(showCharts),
    'benchlens.showHistory': onProfile((_, profile, rd) => services.history.show(profile, rd)),
    ...createResultCommands(services),
    'benchlens.import': (uri, all) => importResults(services, uri, all),
    'benchlens.attachTarget': () => attachTarget(services),
    'benchlens.switchTarget': () => switchTarget(services),
    'benchlens.chooseEngine': () => chooseEngine(services),
    'benchlens.describeTarget': () => describeTarget(services),
    'benchlens.logIn': () => logIn(services),
    'benchlens.removeScratch': removeScratchData,
    'benchlens.forgetConsent': forgetConsent,
    'benchlens.newProfile': () => newProfile(context),
    'benchlens.newObservedProfile': () => newObservedProfile(services, context),
    'benchlens.openSample': () => openSample(context),
    'benchlens.openWalkthrough': () => openWalkthrough(context),
    'benchlens.openManual': () =>
      commands.executeCommand('markdown.showPreview', manualPage('README.md')),
    'benchlens.explainFinding': (code) => {
      const page = manualPage('findings.md').with({ fragment: asString(code) ?? '' });
      return commands.executeCommand('markdown.showPreviewToSide', page);
    },
  };
}

function asString(parameter: unknown): string | undefined {
  return typeof parameter === 'string' ? parameter : undefined;
}

async function requireProfile({ profiles }: Services, parameter: unknown): Promise<OpenProfile> {
  // A command that comes from the language server has its URI as text.
  const uri = typeof parameter === 'string' ? Uri.parse(parameter) : parameter;
  const document = uri instanceof Uri ? await openDocument(uri) : window.activeTextEditor?.document;
  const profile = document && profiles.findOwner(document);
  if (!profile) throw new Error(`Open ${FILE_KINDS} first.`);
  return profile;
}

async function openDocument(uri: Uri): Promise<TextDocument> {
  try {
    return await workspace.openTextDocument(uri);
  } catch (error) {
    const message = `${fileOf(uri)} cannot be opened. If it was renamed, open it and try again there.`;
    throw new Error(message, { cause: error });
  }
}

async function runRd(
  services: Services,
  profile: OpenProfile,
  name?: string,
  engine?: string,
): Promise<unknown> {
  if (name !== undefined) return runProfile(services, profile, { rds: [name] }, { engine });
  const editor = window.activeTextEditor;
  const plan = await planOrAsk(services.profiles, profile);
  if (!plan || !editor) return undefined;
  const rds = listRunnable(plan);
  if (rds.length === 0) return runProfile(services, profile, {});
  const line = editor.selection.active.line + 1;
  const atCursor = rds.find(
    ({ span, lastLine }) =>
      span.file === fileOf(editor.document.uri) && span.line <= line && line <= lastLine,
  );
  const names = rds.map((place) => place.name);
  const rd =
    atCursor?.name ??
    (await window.showQuickPick(names, { title: 'Which rd do you want to run?' }));
  return rd === undefined ? undefined : runProfile(services, profile, { rds: [rd] });
}

/** Runs the points that a run lacks, on the same target and engine. Without `id`, the lens's run. */
async function resumeProfile(
  services: Services,
  profile: OpenProfile,
  id?: string,
): Promise<StoredRecord | undefined> {
  const { records } = services;
  const path = requireDiskPath(profile.document.uri);
  const record =
    id === undefined
      ? (records.findResumable(path) ?? records.findLatest(path))
      : records.storeFor(path).get(id);
  if (record?.status === 'running') {
    showInfo('This profile is running, so there is nothing to resume.');
    return undefined;
  }
  if (!record || !isResumable(record)) {
    throw new Error(
      'The last run of this profile did not stop early, so there is nothing to resume.',
    );
  }
  if (record.turns) return rerunTurns(services, profile, record, { isResumed: true });
  return runProfile(services, profile, record.request, { like: record, earlier: record });
}

async function exportForFio({ profiles, problems }: Services, profile: OpenProfile): Promise<void> {
  try {
    const plan = await planOrAsk(profiles, profile);
    if (!plan) return;
    const content = exportFioJob(plan, {});
    await window.showTextDocument(await workspace.openTextDocument({ language: 'ini', content }));
  } catch (error) {
    if (errorProblems(error).length === 0) throw error;
    problems.show('Nothing was exported.', errorProblems(error));
  }
}

async function showPlan(services: Services, profile: OpenProfile): Promise<void> {
  const { profiles, pages } = services;
  if (!(await planOrAsk(profiles, profile)))
    return showInfo('The plan cannot be shown until every variable has a value.');
  const { document } = profile;
  const text = (): string => {
    const { planning } = profiles.get(document) ?? profile;
    if (planning?.plan) {
      const note = describeRelativePaths(services, document, planning.plan);
      return [planText(hideInPlan(planning.plan)), note].filter(Boolean).join('\n\n');
    }
    const reasons = planning?.obstacles.map(({ span, message }) =>
      span.file === fileOf(document.uri)
        ? `Line ${span.line}: ${message}`
        : `${basename(span.file)}, line ${span.line}: ${message}`,
    );
    return ['The profile cannot run until these errors are fixed:', '', ...(reasons ?? [])].join(
      '\n',
    );
  };
  const title = `Plan of ${basename(document.fileName)}`;
  await pages.show(title, document.uri.toString(), text);
}

/** On another machine they do not start at the profile. */
function describeRelativePaths({ targets }: Services, { uri }: TextDocument, plan: Plan): string {
  const { address, probe } = targets.attachedTo(diskPathOf(uri)) ?? {};
  if (!address || probe?.workDir === undefined || connectionTo(address).isLocal) return '';
  if (listStoragePaths(plan).every((path) => posix.isAbsolute(path))) return '';
  return `On ${address.name}, relative paths start in ${probe.workDir}.`;
}
