// What the editor and the page in one of its panels say to each other.
import type { HistoryView } from './historyView';
import type { LiveView, ReportView } from './view';

/** The page keeps this for the editor, which gets it back after a reload of the window. */
export interface SavedSubject {
  /** It changes when the user's selection and sorting no longer apply. */
  readonly generation: number;
  readonly subject?: unknown;
}

interface ShownMessage extends SavedSubject {
  /** Says that some of the results have been deleted. */
  readonly notice?: string | undefined;
}

export type ToPage =
  | (ShownMessage & { readonly type: 'view'; readonly view: ReportView })
  | (ShownMessage & { readonly type: 'history'; readonly view: HistoryView })
  | (ShownMessage & { readonly type: 'error'; readonly message: string })
  | { readonly type: 'live'; readonly live: LiveView | undefined };

export type FromPage =
  | { readonly type: 'ready' }
  | { readonly type: 'save' }
  | { readonly type: 'swap' }
  | { readonly type: 'limit'; readonly ms: number | undefined }
  | { readonly type: 'open'; readonly point: string };

export type FromHistoryPage =
  | { readonly type: 'ready' }
  | { readonly type: 'pool'; readonly poolsHosts: boolean }
  | { readonly type: 'openRun'; readonly id: string };
