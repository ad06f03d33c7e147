import { Disposable, StatusBarAlignment, window, workspace, type Event } from 'vscode';
import { describeError } from '#common/errors';
import { isLanguage } from '#common/languages';
import { DEFAULT_LANGUAGE } from '#languages';
import { engineTitle } from '#results/tools';
import { chooseEngine, installedEngines, preferredEngine } from '#run/engines';
import { createJob } from '#run/job';
import { escapeLabel } from '../messages';
import { diskPathOf } from '../paths';
import type { OpenProfile } from '../profiles';
import type { Services } from '../services';
import type { TargetState } from './targets';

interface Status {
  readonly text: string;
  readonly problem?: string | undefined;
}

/** The attached target and the engine that would run the active profile. */
export function showStatus(services: Services, onChange: Event<void>): Disposable {
  const item = window.createStatusBarItem('benchlens.target', StatusBarAlignment.Left);
  item.name = 'BenchLens Target';
  const draw = (): void => {
    const profile = services.profiles.active;
    if (!profile) return item.hide();
    const { text, problem } = targetStatus(services, profile);
    item.text = `$(${problem === undefined ? 'server' : 'warning'}) ${text}`;
    item.tooltip = problem ?? 'Where profiles run, and what does the I/O. Click to switch.';
    item.command = workspace.isTrusted ? 'benchlens.switchTarget' : 'workbench.trust.manage';
    item.show();
  };
  return Disposable.from(item, onChange(draw));
}

/** "lab1 · Vdbench 5.04.07". */
export function targetStatus({ targets }: Services, profile: OpenProfile): Status {
  if (!workspace.isTrusted) {
    return { text: 'nothing runs', problem: 'This workspace is not trusted.' };
  }
  const state = targets.attachedTo(diskPathOf(profile.document.uri));
  if (!state) return { text: 'no target', problem: 'Save the profile to run it.' };
  const { text, problem } = engineStatus(state, profile);
  return { text: escapeLabel(`${state.address?.name ?? 'target'} · ${text}`), problem };
}

function engineStatus(
  { address, probe, problem }: TargetState,
  { plan, document }: OpenProfile,
): Status {
  if (problem !== undefined) return { text: 'not available', problem };
  if (!address || !probe) return { text: 'looking…' };
  const language = isLanguage(document.languageId) ? document.languageId : DEFAULT_LANGUAGE;
  const wanted = preferredEngine(address.settings, language);
  try {
    const choice = plan
      ? chooseEngine(wanted, createJob(plan, {}), probe)
      : installedEngines(wanted, language, probe)[0];
    if (!choice) return { text: 'no engine' };
    return { text: `${engineTitle(choice.engine.name)} ${choice.version}` };
  } catch (error) {
    return { text: 'no engine for all of this', problem: describeError(error) };
  }
}
