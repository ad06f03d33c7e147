import { grouped, sizeText } from '#common/words';
import type { Reporter } from '../findings';
import {
  itemSpan,
  label,
  numberOf,
  numbersIn,
  placeOf,
  setting,
  valueOf,
  type Definition,
} from '../model/definition';
import { loopNamed, numbersFor, type Job } from '../model/jobs';
import type { Profile } from '../model/profile';
import { areaItem, transferSizes } from '../model/storage';

interface Pair {
  readonly wd: Definition;
  readonly sd: Definition;
}

const MEBIBYTE = 1024 * 1024;

/** Whether the part of an sd that a workload uses exists, and has room for its transfers. */
export function checkArea(job: Job, pair: Pair, profile: Profile, report: Reporter): void {
  const { wd, sd } = pair;
  const area = areaItem(wd, sd);
  const bounds = area ? numbersIn(area.value) : undefined;
  const low = bounds?.[0] ?? 0;
  const high = bounds?.[1] ?? 100;
  const size = numberOf(sd, 'size');
  const fail = (message: string): void => {
    report.add('bad-area', area ? itemSpan(area) : placeOf(sd, 'size'), message);
  };
  if (low > high) return fail('The second value must be above the first.');
  if (area && low === high) {
    const message =
      "This range is empty. Vdbench's own check lets it pass, but a real run stops at it.";
    report.add('bad-area', itemSpan(area), message, { severity: 'warning' });
    return;
  }
  if (low < 100 && high > 100 && high < 200 && high - low >= 100) {
    return fail('A range that wraps round the end must cover less than 100%.');
  }
  if (!size) return;
  if (high > 200 && high > size) {
    return fail(`This ends beyond the ${sizeText(size)} of ${label(sd)}.`);
  }

  const from = low > 100 ? low : (size * low) / 100;
  const to = high > 200 ? high : (size * high) / 100;
  const width = to - from - (numberOf(sd, 'offset') ?? 0);
  if (width < 0 && setting(sd, 'offset')) {
    report.add('bad-area', placeOf(sd, 'offset'), `This lies beyond the end of ${label(sd)}.`);
    return;
  }
  if (area?.key === 'hotband' && width < MEBIBYTE) {
    return fail(
      `A hot band needs 1 MiB, and this one has ${sizeText(Math.floor(width))} on ${label(sd)}.`,
    );
  }

  const largest = Math.max(...transferSizes(job, wd));
  const hitAreas = hitAreasOf(job, pair);
  const usable = Math.floor(width - Math.max(0, ...hitAreas));
  const needed = profile.validation ? blocksForValidation(job, pair, profile) : 2;
  if (usable < needed * largest) {
    const reason = profile.validation ? 'Data validation' : 'Vdbench';
    fail(
      `${reason} needs room for ${grouped(needed)} transfers of ${sizeText(largest)}, and ${label(wd)} has ${sizeText(Math.max(0, usable))} of ${label(sd)}.`,
    );
  } else if (hitAreas.some((hitArea) => hitArea > 0 && hitArea < 2 * largest)) {
    const message = `The hit area of ${label(sd)} needs room for 2 transfers of ${sizeText(largest)}.`;
    report.add('bad-area', placeOf(sd, 'hitarea'), message);
  }
}

function hitAreasOf(job: Job, { wd, sd }: Pair): readonly number[] {
  if (job.loops.length === 0 && !setting(wd, 'rhpct') && !setting(wd, 'whpct')) return [];
  const asksForHits = (key: string): boolean =>
    numbersFor(job, key, wd).some((share) => share >= 1);
  const hasHits =
    loopNamed(job, 'hitarea') !== undefined || asksForHits('rhpct') || asksForHits('whpct');
  return hasHits ? numbersFor(job, 'hitarea', sd) : [];
}

/** Each block in Vdbench's queues is locked, and there must be some left over. */
function blocksForValidation(job: Job, { sd }: Pair, { general }: Profile): number {
  // `misc=(fifo=n)` changes the depth of the queue.
  if (setting(general, 'misc')) return 2;
  const rate = valueOf(job.rd, 'iorate');
  const isControlled =
    (rate !== 'max' && rate !== 'curve') ||
    job.workloads.some(
      ({ definition }) => numberOf(definition, 'skew') || setting(definition, 'priority'),
    );
  return (isControlled ? 4000 : 2000) + 256 + Math.max(...numbersFor(job, 'threads', sd));
}
