// What a file system run did, operation by operation.
import { describePoint } from '#languages';
import type { Metrics, Point } from '#common/record';
import { compact, latencyText } from '#common/numberText';

/** "read 1.2k/s 0.05 ms", for each operation that the run asked for. */
export function operationTexts(point: Point): string[] {
  const asked = new Set(listAsked(point));
  return Object.entries(point.operations ?? {})
    .filter(([name, { iops }]) => iops && (asked.has(name) || asked.size === 0))
    .map(([name, metrics]) => operationText(name, metrics));
}

/** The same for one workload, which does `own` and measured `share`, where they can be told apart. */
export function workloadOperationTexts(
  point: Point,
  own: readonly string[],
  share: Metrics,
): string[] {
  if (own.length === 1) return own.map((name) => operationText(name, share));
  const all = listAsked(point);
  return own.flatMap((name) => {
    const isOnlyOne = all.indexOf(name) === all.lastIndexOf(name);
    const metrics = isOnlyOne ? point.operations?.[name] : splitReadsAndWrites(share, name, own);
    return metrics?.iops === undefined ? [] : [operationText(name, metrics)];
  });
}

function listAsked(point: Point): string[] {
  return describePoint(point).workloads.flatMap(({ operations = [] }) => operations);
}

/** A workload that only reads and writes has the share and the latency of each among its figures. */
function splitReadsAndWrites(
  share: Metrics,
  name: string,
  own: readonly string[],
): Metrics | undefined {
  const { iops, readPct, readLatencyMs, writeLatencyMs } = share;
  const onlyTransfers = own.every((other) => other === 'read' || other === 'write');
  if (!onlyTransfers || iops === undefined || readPct === undefined) return undefined;
  return name === 'read'
    ? { iops: (iops * readPct) / 100, latencyMs: readLatencyMs }
    : { iops: iops * (1 - readPct / 100), latencyMs: writeLatencyMs };
}

function operationText(name: string, { iops = 0, latencyMs }: Metrics): string {
  const rate = `${name} ${compact(iops)}/s`;
  return latencyMs === undefined ? rate : `${rate} ${latencyText(latencyMs)}`;
}
