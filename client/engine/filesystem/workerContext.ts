import { MISSING } from './control';
import { Calls, spotOf } from './calls';
import { Ledger } from './fileTable';
import { Pacer } from './pace';
import { Picker } from './picker';
import type { Task } from './task';

/** What one thread works with. */
export interface Hands {
  readonly task: Task;
  readonly ledger: Ledger;
  readonly picker: Picker;
  readonly pacer: Pacer;
  readonly calls: Calls;
}

/** Does one requested operation. Gives false when there is none left to do. */
export interface Step {
  (): boolean;
  /** Closes what is still open when the run stops. */
  readonly end?: () => void;
}

export function handsFor(task: Task): Hands {
  const { lane, choices, suppliers } = task;
  const pacer = new Pacer(task.pace, lane.threads);
  const picker = new Picker(choices, lane.fileselect, pacer, suppliers);
  return { task, ledger: new Ledger(task.tree), picker, pacer, calls: new Calls(task) };
}

/** The file must be held. */
export function deleteFile({ calls }: Hands, ledger: Ledger, file: number): void {
  calls.delete(spotOf(ledger, file));
  ledger.state.sizes[file] = MISSING;
}

export function drawnXfersize({ task: { lane } }: Hands): number {
  let left = lane.xfersizes.length === 1 ? 0 : Math.random();
  for (const { size, share } of lane.xfersizes) {
    left -= share;
    if (left < 0) return size;
  }
  return lane.xfersizes[0]?.size ?? 0;
}
