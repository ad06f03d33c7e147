import type { LanguageServer } from './languageServer';
import type { HistoryPanel } from './panel/historyPanel';
import type { Panel } from './panel/panel';
import type { Profiles } from './profiles';
import type { Records } from './records';
import type { RunProblems } from './running/problems';
import type { Queue } from './running/queue';
import type { Runs } from './running/runs';
import type { Targets } from './targets/targets';
import type { TextPages } from './views/textPages';

/** The editor's state. Views draw it, and commands change it. */
export interface Services {
  readonly server: LanguageServer;
  readonly profiles: Profiles;
  readonly records: Records;
  readonly targets: Targets;
  readonly runs: Runs;
  readonly queue: Queue;
  readonly problems: RunProblems;
  readonly pages: TextPages;
  readonly panel: Panel;
  readonly history: HistoryPanel;
}

export type EditorCommand = (...parameters: readonly unknown[]) => unknown;
