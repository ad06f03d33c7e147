import { tableAsText } from '#common/table';
import { durationText, sizeText } from '#common/words';
import type { Probe, SchedulerFacts } from '#run/targets/target';

/** What is known of a cluster without a job. Nothing of its login node is, since that is not measured. */
export function clusterText(name: string, probe: Probe, scheduler: SchedulerFacts): string {
  const { host, workDir, freeBytes } = probe;
  const rows = scheduler.partitions.map(({ name: partition, isDefault, cpus, limitSec }) => [
    `  ${partition}${isDefault ? ' (default)' : ''}`,
    cpus?.toString() ?? '',
    limitSec === undefined ? 'none' : durationText(limitSec),
  ]);
  const header = ['Partitions', 'CPUs per node (minimum)', 'Time limit'];
  return [
    `Target ${name}: a cluster with ${[scheduler.name, scheduler.version].filter(Boolean).join(' ')}`,
    `  Jobs are submitted from ${host}, which is not measured.`,
    `  ${freeBytes === undefined ? 'unknown' : sizeText(freeBytes)} free in ${workDir}, which the nodes must share`,
    '',
    'Each run is a batch job, which finds the engines and the storage of its node when it starts.',
    'Its result names that node. To see what a node has, run a smoke test.',
    '',
    scheduler.problem === undefined
      ? tableAsText({ header, rows, firstFigure: Infinity })
      : `${scheduler.name} does not answer: ${scheduler.problem}`,
  ].join('\n');
}
