import { CodeLens, Disposable, EventEmitter, languages, Range, window, workspace } from 'vscode';
import type { Command, Event, TextDocument } from 'vscode';
import { LANGUAGE_IDS } from '#common/languages';
import { groupBy } from '#common/lists';
import type { RunRecord } from '#common/record';
import { listed, shortened } from '#common/words';
import { listRunnable } from '#languages';
import { extentText } from '#report/text/plan';
import { engineTitle } from '#results/tools';
import { escapeLabel } from '../messages';
import { diskPathOf, fileOf, findRecordFolder } from '../paths';
import type { OpenProfile } from '../profiles';
import { typedVariables } from '../running/variables';
import type { Services } from '../services';
import { targetStatus } from '../targets/statusBar';
import { matchProfileResults } from './annotations';

/** "Run all" at the top of a profile, and "Run" and the ways to its results above each rd. */
export function showLenses(services: Services, onChange: Event<void>): Disposable {
  const changed = new EventEmitter<void>();
  let shown = '';
  // Redrawing a lens drops a click on it, and a run fires a change every second.
  const redrawIfChanged = (): void => {
    const documents = window.visibleTextEditors.map(({ document }) => document);
    const wanted = JSON.stringify(documents.map((document) => listLenses(document, services)));
    if (wanted !== shown) changed.fire();
    shown = wanted;
  };
  return Disposable.from(
    onChange(redrawIfChanged),
    languages.registerCodeLensProvider(LANGUAGE_IDS, {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: (document) => listLenses(document, services),
    }),
  );
}

function listLenses(document: TextDocument, services: Services): CodeLens[] {
  const profile = services.profiles.findOwner(document);
  if (!profile) return [];
  const lens = (line: number, command: Command): CodeLens =>
    new CodeLens(new Range(line, 0, line, 0), command);
  const recordFolder = findRecordFolder(document.uri);
  if (recordFolder !== undefined) {
    const title = '$(archive) Copy stored with a result: Open Result';
    return [lens(0, { title, command: 'benchlens.openResult', arguments: [recordFolder] })];
  }
  const top = profile.document === document ? topCommands(profile, services) : [];
  const file = fileOf(document.uri);
  const runs = groupBy(profile.plan?.runs ?? [], ({ definition }) => definition);
  const measured = listMeasuredRds(profile, services);
  const rds = profile.plan ? listRunnable(profile.plan, profile.places) : [];
  return [
    ...top.map((command) => lens(0, command)),
    ...rds.flatMap(({ name, span }) => {
      const own = runs.get(name);
      if (!own || span.file !== file) return [];
      const titles = {
        runRd: `$(play) Run · ${extentText(own, profile.planning?.plan?.rdDirectives)}`,
        runThreeTimes: 'Run 3 times',
        ...(measured.has(name) ? { showResults: 'Chart', showHistory: 'History' } : {}),
      };
      return Object.entries(titles).map(([id, title]) =>
        lens(span.line - 1, {
          title,
          command: `benchlens.${id}`,
          arguments: [profile.document.uri, name],
        }),
      );
    }),
  ];
}

function listMeasuredRds(profile: OpenProfile, services: Services): Set<string | undefined> {
  const path = diskPathOf(profile.document.uri);
  if (path === undefined) return new Set();
  const { results, answers } = matchProfileResults(profile, services);
  const searched = [...answers].filter(([, own]) => own.search.length > 0).map(([rd]) => rd);
  const running = services.runs.of(path).flatMap(({ active }) => active.setup.job.runs);
  return new Set([
    ...results.map(({ rd }) => rd),
    ...searched,
    ...running.map(({ definition }) => definition),
  ]);
}

function topCommands(profile: OpenProfile, services: Services): Command[] {
  const { document, planning, plan } = profile;
  const isFragment = !planning?.plan && planning?.obstacles.some(({ code }) => code === 'no-run');
  if (!planning || (isFragment && !plan)) return [];
  const command = (id: string, title: string, parameter: unknown = document.uri): Command => ({
    title,
    command: `benchlens.${id}`,
    arguments: [parameter],
  });

  const path = diskPathOf(document.uri);
  const running = services.runs.of(path);
  const queued = services.queue.of(path);
  const isIdle = path !== undefined && running.length + queued.length === 0;
  const resumable = isIdle ? services.records.findResumable(path) : undefined;
  const attached = services.targets.attachedTo(path)?.address?.name;
  // The last lens names the attached target, so any other target is named where it applies.
  const on = (...names: readonly string[]): string =>
    names.every((name) => name === attached)
      ? ''
      : escapeLabel(` on ${listed([...new Set(names)])}`);
  const status = targetStatus(services, profile);
  const describeResume = (record: RunRecord): string =>
    on(...listRunTargets(record)) ||
    (status.engine && status.engine !== record.engine ? ` with ${engineTitle(record.engine)}` : '');
  const variables = Object.entries(typedVariables(services.profiles, profile))
    .map(([name, value]) => `${name}=${shortened(value, 24)}`)
    .join(' ');
  return [
    command('run', runAllTitle(profile)),
    ...running.map(({ active: { run, record }, isCancelling }) => {
      const title = isCancelling
        ? `Cancelling${on(...listRunTargets(record))}…`
        : `Cancel${on(...listRunTargets(record))}`;
      return command('cancel', `$(debug-stop) ${title}`, run.id);
    }),
    ...queued.map(({ id, submission: { sides } }) => {
      const where = on(...sides.map(({ address }) => address.name));
      return command('cancel', `$(watch) Queued${where}: Cancel`, id);
    }),
    ...(resumable
      ? [command('resume', `$(debug-continue) Resume${describeResume(resumable)}`)]
      : []),
    ...(plan && listRunnable(plan).length === 0 ? [] : [command('smokeTest', 'Smoke test')]),
    command('showPlan', 'Plan'),
    ...(variables === '' ? [] : [command('setVariables', escapeLabel(variables))]),
    ...(workspace.isTrusted
      ? [{ ...command('switchTarget', status.text), ...status.command }]
      : []),
  ];
}

function listRunTargets({ target, turns }: RunRecord): string[] {
  return turns?.sides.map((side) => side.target) ?? [target];
}

function runAllTitle({ planning }: OpenProfile): string {
  if (planning?.plan)
    return `$(play) Run all · ${extentText(planning.plan.runs, planning.plan.rdDirectives)}`;
  return planning?.missingVariables.length ? '$(play) Run all…' : '$(error) Fix the errors to run';
}
