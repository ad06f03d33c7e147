import { basename } from 'node:path';
import { commands, Uri, window, workspace, type ExtensionContext, type TextDocument } from 'vscode';
import { errorProblems } from '#common/errors';
import { hideInPlan } from '#common/plan/secrets';
import { FILE_KINDS, listRunnable } from '#languages';
import { planText } from '#report/text/plan';
import type { StoredRecord } from '#results/store';
import { exportFioJob } from '#run/engines/fio/export';
import { isResumable } from '#run/lifecycle/resume';
import { importResults } from './importing';
import { showInfo } from './messages';
import { newProfile, openSample, openWalkthrough } from './newProfile';
import { newObservedProfile } from './observedProfile';
import { HistoryPanel } from './panel/historyPanel';
import { diskPathOf, fileOf } from './paths';
import type { OpenProfile } from './profiles';
import { createResultCommands, findHistorySubject, showCharts } from './results/commands';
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
  const history = new HistoryPanel(context, services);
  const onProfile =
    (action: (services: Services, profile: OpenProfile, name?: string) => unknown): EditorCommand =>
    async (uri, name) =>
      action(services, await requireProfile(services, uri), asString(name));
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
    'benchlens.cancel': (id) => services.runs.cancel(asString(id)),
    'benchlens.showPlan': onProfile(showPlan),
    'benchlens.setVariables': onProfile(askForVariables),
    'benchlens.exportFio': onProfile(exportForFio),
    'benchlens.showResults': onProfile(showCharts),
    'benchlens.showHistory': onProfile((_, profile, rd) =>
      history.show(findHistorySubject(services, profile, rd)),
    ),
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
    'benchlens.explainFinding': (code) => {
      const page = Uri.joinPath(context.extensionUri, 'docs', 'findings.md');
      const fragment = asString(code) ?? '';
      return commands.executeCommand('markdown.showPreviewToSide', page.with({ fragment }));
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
  const rd = atCursor?.name ?? (await window.showQuickPick(names, { title: 'Run which rd?' }));
  return rd === undefined ? undefined : runProfile(services, profile, { rds: [rd] });
}

/** Runs the points that the profile's last run lacks, on the same target and engine. */
async function resumeProfile(
  services: Services,
  profile: OpenProfile,
): Promise<StoredRecord | undefined> {
  const path = diskPathOf(profile.document.uri);
  const latest = path === undefined ? undefined : services.records.findLatest(path);
  if (!latest || !isResumable(latest)) {
    throw new Error('The last run of this profile did not stop early, so nothing is to resume.');
  }
  if (latest.turns) return rerunTurns(services, profile, latest, { isResumed: true });
  return runProfile(services, profile, latest.request, { like: latest, earlier: latest });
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

async function showPlan({ profiles, pages }: Services, profile: OpenProfile): Promise<void> {
  if (!(await planOrAsk(profiles, profile))) return showInfo('The plan needs every variable.');
  const { document } = profile;
  const text = (): string => {
    const { planning } = profiles.get(document) ?? profile;
    if (planning?.plan) return planText(hideInPlan(planning.plan));
    const reasons = planning?.obstacles.map(({ span, message }) => `${span.line}: ${message}`);
    return ['The profile cannot run as it is.', '', ...(reasons ?? [])].join('\n');
  };
  // The language's settings wrap the lines, since the page has half a window.
  const title = `Plan of ${basename(document.fileName)}`;
  await pages.show(title, document.uri.toString(), text, 'benchlens-plan');
}
