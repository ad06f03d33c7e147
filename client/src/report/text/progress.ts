import { capitalize } from '#common/words';
import type { ActiveRun } from '#run/lifecycle/active';
import type { RunUpdate } from '#run/lifecycle/follow';
import { progressText } from './record';

/** Where a run stands, after the step of its procedure: "Trial 4 at 12.5k IOPS: sla · 12.4k IOPS …". */
export function updateText(started: ActiveRun, update: RunUpdate): string | undefined {
  const { live, step, wait, active = started } = update;
  const point = wait ?? (live && progressText((step?.active ?? active).setup, live));
  return [step?.title && capitalize(step.title), point].filter(Boolean).join(': ') || undefined;
}
