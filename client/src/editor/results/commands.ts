// What can be done with stored runs.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { languages, Uri, ViewColumn, window } from 'vscode';
import { counted, listed } from '#common/words';
import { DEFAULT_LANGUAGE } from '#languages';
import { runTitle } from '#report/runEntry';
import { FILES } from '#results/store/recordFiles';
import { activeRuns } from '#run/lifecycle/active';
import { escapeLabel, escapeMessage } from '../messages';
import { runProfile } from '../running/launch';
import type { Services } from '../services';
import { listAllRuns, resolveChosenRuns, buildComparisonSubject, buildSubject } from './selection';
import type { RunNode } from './tree';

type Command = (...parameters: readonly unknown[]) => Promise<unknown>;
type Runs = readonly [RunNode, ...RunNode[]];

export function createResultCommands(services: Services): Record<string, Command> {
  const { records, panel } = services;
  const onRuns =
    (question: string, action: (runs: Runs) => unknown): Command =>
    async (...parameters) => {
      const [first, ...others] = await resolveChosenRuns(records, parameters, question);
      try {
        return first && (await action([first, ...others]));
      } finally {
        await records.refresh();
      }
    };
  const report = onRuns('Report on which run?', async (runs) => {
    const plain = await buildSubject(records, runs);
    const subject = plain?.sides.length === 2 ? await buildComparisonSubject(records, runs) : plain;
    return subject && panel.saveReport(subject);
  });
  return {
    'benchlens.openResult': onRuns('Open which run?', async (runs) => {
      const subject = await buildSubject(records, runs);
      if (subject) panel.show(subject);
    }),
    'benchlens.compare': onRuns('Which run is the new one, B?', async (runs) => {
      const subject = await buildComparisonSubject(records, runs);
      if (subject) panel.show(subject);
    }),
    'benchlens.report': report,
    'benchlens.label': onRuns('Label which run?', (runs) => askForLabel(services, runs)),
    'benchlens.setBaseline': onRuns('Which run is the baseline?', ([{ store, record }]) =>
      store.setBaseline(record),
    ),
    'benchlens.clearBaseline': onRuns('Which baseline is to end?', ([{ store, record }]) =>
      store.clearBaseline(record.id),
    ),
    'benchlens.runAgain': onRuns('Run which again?', ([run]) => runAgain(services, run)),
    'benchlens.openOutput': onRuns("Open which run's output?", ([run]) => openOutput(run)),
    'benchlens.deleteResult': onRuns('Delete which run?', deleteRuns),
  };
}

async function askForLabel({ records }: Services, runs: Runs): Promise<void> {
  const known = new Set((await listAllRuns(records)).flatMap(({ record }) => record.label ?? []));
  const hint = known.size > 0 ? ` So far: ${listed([...known])}.` : '';
  const text = await window.showInputBox({
    title: `Label ${counted(runs.length, 'run')}`,
    prompt: escapeMessage(
      escapeLabel(`Runs with one label are compared as one. Leave it empty for none.${hint}`),
    ),
    value: runs[0].record.label ?? '',
  });
  if (text === undefined) return;
  for (const { store, record } of runs) store.setLabel(record.id, text.trim());
}

/** The label is not carried over, since it is often the thing that it names that has changed. */
async function runAgain(services: Services, { store, record }: RunNode): Promise<unknown> {
  const path = store.profilePath(record);
  if (record.imported) throw new Error('An imported result has no profile here to run.');
  if (!existsSync(path)) {
    throw new Error(`${path} is gone. Open Raw Output has the profile as it was run.`);
  }
  const { document } = await window.showTextDocument(Uri.file(path), {
    viewColumn: ViewColumn.One,
  });
  if (!services.profiles.get(document)) {
    await languages.setTextDocumentLanguage(document, record.language ?? DEFAULT_LANGUAGE);
  }
  const profile = services.profiles.get(document);
  return profile && runProfile(services, profile, record.request, { like: record });
}

async function openOutput({ store, record }: RunNode): Promise<void> {
  const folder = store.folderOf(record.id);
  const own: readonly string[] = [FILES.summary, FILES.label, FILES.baseline];
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => !own.includes(name) && lstatSync(join(folder, name)).isFile())
    .toSorted();
  const choices = names.map((name) => ({ label: escapeLabel(name), name }));
  const chosen = await window.showQuickPick(choices, { title: `Open which file of ${record.id}?` });
  if (chosen) await window.showTextDocument(Uri.file(join(folder, chosen.name)));
}

async function deleteRuns(runs: Runs): Promise<void> {
  if (runs.some(({ record }) => activeRuns.get(record.id))) {
    throw new Error('A run that is still going cannot be deleted. Cancel it first.');
  }
  const detail = `${listed(runs.map(({ record }) => runTitle(record)))}\nThe figures and the engine's output are gone for good.`;
  const [keep, drop] = [{ title: 'Keep', isCloseAffordance: true }, { title: 'Delete' }];
  const question = `Delete ${counted(runs.length, 'result')}?`;
  const answer = await window.showWarningMessage(question, { modal: true, detail }, keep, drop);
  if (answer !== drop) return;
  for (const { store, record } of runs) store.delete(record.id);
}
