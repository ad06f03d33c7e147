import type { Disposable, ExtensionContext } from 'vscode';
import type { Store } from '../../results/store';
import type { Profiles } from '../profiles';
import type { Records } from '../records';
import type { Runs } from '../running/runs';

/** What the panel shows: one side as it is, or two in comparison, A first. */
export interface Subject {
  readonly store: Store;
  readonly sides: readonly { readonly name: string; readonly ids: readonly string[] }[];
  /** The rd to begin with. */
  readonly rd?: string | undefined;
}

export class Panel implements Disposable {
  constructor(
    _context: ExtensionContext,
    _parts: { records: Records; runs: Runs; profiles: Profiles },
  ) {}

  show(_subject: Subject): void {}

  /** Without a subject, it is what the panel shows. */
  async saveReport(_subject?: Subject): Promise<void> {}

  dispose(): void {}
}
