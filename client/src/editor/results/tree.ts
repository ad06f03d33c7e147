// The Results view: each profile, with its runs.
import { basename, resolve } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState, workspace } from 'vscode';
import { groupBy } from '#common/lists';
import type { RunStatus } from '#common/record';
import { counted } from '#common/words';
import { listChainAnswers, listWorst, splitAnswers } from '#report/answers';
import { needsAttention, runDetails, runOutline, runTitle } from '#report/runEntry';
import { indexResumeChains } from '#results/repeats';
import type { Store, StoredRecord } from '#results/store';
import type { RecordCache } from '#results/store/recordCache';
import type { ProfileNamer } from '#results/store/renames';
import type { Records } from '../records';

/** The editor asks for every item of an open group, so a long one is cut into pages. */
const PAGE = 100;

/** In a view of the default width, a longer title would push the figure out of sight. */
const TITLE_LENGTH = 18;

const ICONS: Readonly<Record<RunStatus, readonly [string, string]>> = {
  running: ['sync~spin', 'charts.blue'],
  completed: ['pass', 'testing.iconPassed'],
  failed: ['error', 'testing.iconFailed'],
  cancelled: ['circle-slash', 'testing.iconSkipped'],
  interrupted: ['debug-disconnect', 'testing.iconQueued'],
};

/** A run that completed must not look passed where a requirement did not pass. */
const REQUIREMENT_ICONS = {
  fail: ['close', 'testing.iconFailed'],
  'not-judged': ['question', 'testing.iconQueued'],
} as const;

const WARNING_ICON = ['warning', 'list.warningForeground'] as const;

export interface RunNode {
  readonly store: Store;
  readonly record: StoredRecord;
  /** Where its profile is now, also after a rename. */
  readonly path: string;
  /** With the records that it resumes or was resumed by, where it is listed. */
  readonly chain?: readonly StoredRecord[];
}

interface GroupNode {
  readonly id: string;
  readonly title: string;
  readonly store: Store;
  readonly runs: readonly RunNode[];
  readonly isOpen: boolean;
  readonly icon: string;
}

export type ResultNode = RunNode | GroupNode;

export async function listChildren(records: Records, node?: ResultNode): Promise<ResultNode[]> {
  if (!node) return listGroups(records, await records.loadCaches());
  if ('record' in node) return [];
  const { id, store, runs } = node;
  if (runs.length <= PAGE) return [...runs];
  const older = { id: `${id}+`, title: 'Older', store, runs: runs.slice(PAGE) };
  return [...runs.slice(0, PAGE), { ...older, isOpen: false, icon: 'history' }];
}

export function createTreeItem(node: ResultNode): TreeItem {
  return 'record' in node ? runItem(node) : groupItem(node);
}

/** With the profile that ran last first. All that was imported into a store is one group. */
function listGroups(records: Records, caches: readonly RecordCache[]): GroupNode[] {
  const groups = caches.flatMap((cache) => {
    const { store } = cache;
    const imported = caches.length > 1 ? `Imported into ${basename(store.root)}` : 'Imported';
    const all = listRuns(cache, records.profileNamer(store));
    const byPath = groupBy(all, ({ record, path }) => (record.imported ? '' : path));
    return [...byPath].map(([path, runs]) =>
      path === ''
        ? { id: store.root, title: imported, icon: 'inbox', store, runs }
        : {
            id: `${store.root} ${path}`,
            title: workspace.asRelativePath(path),
            icon: 'file',
            store,
            runs,
          },
    );
  });
  const latestOf = ({ runs }: Pick<GroupNode, 'runs'>): string => runs[0]?.record.startedAt ?? '';
  return groups
    .toSorted((a, b) => latestOf(b).localeCompare(latestOf(a)))
    .map((group, index) => ({ ...group, isOpen: index < 3 }));
}

export function listRuns({ store, records }: RecordCache, nameOf: ProfileNamer): RunNode[] {
  const chains = indexResumeChains(records);
  return records.map((record) => {
    const path = resolve(store.root, nameOf(record));
    return { store, record, path, chain: chains(record) };
  });
}

function groupItem({ id, title, runs, isOpen, icon }: GroupNode): TreeItem {
  const { Expanded, Collapsed } = TreeItemCollapsibleState;
  return Object.assign(new TreeItem(title, isOpen ? Expanded : Collapsed), {
    id,
    description: counted(runs.length, 'result'),
    iconPath: new ThemeIcon(icon),
  });
}

function runItem({ store, record, chain }: RunNode): TreeItem {
  const { id, status, imported, baselineSince } = record;
  const [icon, colour] = chooseIcon(record, chain ?? [record]);
  const traits = [
    'run',
    status === 'running' ? 'going' : 'over',
    imported ? 'imported' : 'own',
    baselineSince === undefined ? 'plain' : 'baseline',
  ];
  const title = runTitle(record);
  const short = shortenInMiddle(title);
  return Object.assign(new TreeItem(short), {
    id: store.folderOf(id),
    description: `${runOutline(record, chain)}${short === title ? '' : ` · ${title}`}`,
    tooltip: runDetails(record),
    iconPath: new ThemeIcon(baselineSince === undefined ? icon : 'pinned', new ThemeColor(colour)),
    contextValue: traits.join(' '),
    command: { title: 'Open', command: 'benchlens.openResult', arguments: [store.folderOf(id)] },
  });
}

function chooseIcon(
  { status, request }: StoredRecord,
  chain: readonly StoredRecord[],
): readonly [string, string] {
  if (status !== 'completed' || request.smoke) return ICONS[status];
  const [worst] = listWorst(splitAnswers(listChainAnswers(chain)).require);
  if (worst && worst.status !== 'pass') return REQUIREMENT_ICONS[worst.status];
  return needsAttention(chain) ? WARNING_ICON : ICONS.completed;
}

/** Labels and paths often differ only at their end. */
function shortenInMiddle(title: string): string {
  const letters = Array.from(new Intl.Segmenter().segment(title), ({ segment }) => segment);
  if (letters.length <= TITLE_LENGTH) return title;
  const half = TITLE_LENGTH / 2;
  return `${letters.slice(0, half - 1).join('')}…${letters.slice(-half).join('')}`;
}
