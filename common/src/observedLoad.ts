// What an application asked of one block device, as the kernel or iostat counted it.
import { sumBy } from './lists';

export interface ObservedLoad {
  readonly device: string;
  /** Follows the device's name in a sentence: "in 6 reports of iostat". */
  readonly source: string;
  /** The reads and the writes, or one entry for both where the source does not tell them apart. */
  readonly requests: readonly ObservedRequests[];
  /** The IOPS of each period that was counted. */
  readonly rates: readonly number[];
  /** Sentences on what the source left out, or could not tell. */
  readonly notes: readonly string[];
}

/** Means over the whole time. */
export interface ObservedRequests {
  readonly kind: 'reads' | 'writes' | 'both';
  readonly iops: number;
  readonly bytesPerSec: number;
  /** How many were in flight. */
  readonly queueDepth: number;
}

export function totalIops({ requests }: ObservedLoad): number {
  return sumBy(requests, ({ iops }) => iops);
}

export function busiestFirst(a: ObservedLoad, b: ObservedLoad): number {
  return totalIops(b) - totalIops(a);
}
