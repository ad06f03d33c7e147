import { Disposable, StatusBarAlignment, window, workspace } from 'vscode';
import type { Command, Event } from 'vscode';
import { CONFIGURATION_FILE } from '#common/configuration';
import { describeError, errorProblems } from '#common/errors';
import { isLanguage } from '#common/languages';
import { connectionTo } from '#common/targets';
import { shortened } from '#common/words';
import { DEFAULT_LANGUAGE } from '#languages';
import { engineTitle } from '#results/tools';
import { chooseEngine, installedEngines, preferredEngine } from '#run/engines';
import { createJob } from '#run/job';
import { needsLogin } from '#run/targets/prompts';
import type { TargetAddress } from '#run/targets/target';
import { escapeLabel } from '../messages';
import { diskPathOf, findRecordFolder, rangeOf, uriOf } from '../paths';
import type { OpenProfile } from '../profiles';
import type { Services } from '../services';
import type { TargetState } from './targets';

interface Status {
  readonly text: string;
  readonly problem?: string | undefined;
  /** What a click does, where that is not to switch the target. */
  readonly command?: Pick<Command, 'command' | 'arguments'> | undefined;
  readonly isRoot?: boolean | undefined;
  /** The name of the engine that the text shows. */
  readonly engine?: string;
}

const ROOT_NOTE = 'Runs on this target use sudo and have root rights.';
const LOG_IN = { command: 'benchlens.logIn' };

/** The attached target and the engine that would run the active profile. */
export function showStatus(services: Services, onChange: Event<void>): Disposable {
  const item = window.createStatusBarItem('benchlens.target', StatusBarAlignment.Left);
  item.name = 'BenchLens Target';
  const draw = (): void => {
    const profile = services.profiles.active;
    if (!profile || findRecordFolder(profile.document.uri)) return item.hide();
    const status = runStatus(services, profile) ?? targetStatus(services, profile);
    const { text, problem, command, isRoot } = status;
    const icon = problem === undefined ? (isRoot ? 'shield' : 'server') : 'warning';
    const tooltip =
      problem ??
      'The target (where profiles run) and the engine (the program that does the I/O). Click to change them.';
    item.text = `$(${icon}) ${text}`;
    item.tooltip = isRoot ? `${ROOT_NOTE} ${tooltip}` : tooltip;
    item.command = command ? { ...command, title: text } : 'benchlens.switchTarget';
    item.show();
  };
  return Disposable.from(item, onChange(draw));
}

/** "lab1 · Vdbench 5.04.07". */
export function targetStatus({ targets }: Services, profile: OpenProfile): Status {
  if (!workspace.isTrusted) {
    const command = { command: 'workbench.trust.manage' };
    return {
      text: 'workspace not trusted',
      problem: 'Profiles cannot run until you trust this workspace. Click to manage trust.',
      command,
    };
  }
  const state = targets.attachedTo(diskPathOf(profile.document.uri));
  if (!state) return { text: 'no target', problem: 'Save the profile to run it.' };
  const { address, problem, problemSpan: span } = state;
  if (span) {
    const place = [uriOf(span.file), { selection: rangeOf(span) }];
    const command = { command: 'vscode.open', arguments: place };
    return { text: `${CONFIGURATION_FILE} has an error`, problem, command };
  }
  return withTarget(address, engineStatus(state, profile));
}

/** Present while a run of the profile is not measuring, or cannot be followed. It may be on any target. */
function runStatus({ runs }: Services, { document }: OpenProfile): Status | undefined {
  const own = runs.of(diskPathOf(document.uri));
  const run = own.find(({ outage }) => outage) ?? own.find(({ wait }) => wait !== undefined);
  if (!run) return undefined;
  const { active, outage, wait = '' } = run;
  if (!outage) return withTarget(active.address, { text: shortened(wait, 70) });
  const problem = `The run continues. ${outage.message}`;
  const status = needsLogin(outage)
    ? { text: 'log in to follow the run', problem, command: LOG_IN }
    : { text: 'connection lost, reconnecting…', problem };
  return withTarget(active.address, status);
}

function withTarget(address: TargetAddress | undefined, status: Status): Status {
  const isRoot = address && connectionTo(address).usesSudo;
  const name = `${address?.name ?? 'target'}${isRoot ? ' as root' : ''}`;
  return { ...status, isRoot, text: escapeLabel(`${name} · ${status.text}`) };
}

function engineStatus(state: TargetState, { plan, document }: OpenProfile): Status {
  const { address, probe, problem } = state;
  if (state.needsLogin) return { text: 'log in', problem, command: LOG_IN };
  if (problem !== undefined) return { text: 'not available', problem };
  if (!address || !probe) return { text: 'checking…' };
  const { scheduler } = probe;
  if (scheduler) return { text: `${scheduler.name} job`, problem: scheduler.problem };
  const language = isLanguage(document.languageId) ? document.languageId : DEFAULT_LANGUAGE;
  const wanted = preferredEngine(address.settings, language);
  try {
    const choice = plan
      ? chooseEngine(wanted, createJob(plan, {}), probe)
      : installedEngines(wanted, language, probe)[0];
    if (!choice) return { text: 'engine not installed' };
    const engine = choice.engine.name;
    return { text: `${engineTitle(engine)} ${choice.version}`, engine };
  } catch (error) {
    const isMissing = errorProblems(error).some(({ code }) => code === 'missing-engine');
    const text = isMissing ? 'engine not installed' : 'unsupported setting';
    return { text, problem: describeError(error) };
  }
}
