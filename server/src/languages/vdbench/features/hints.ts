import { uniqueBy, sumBy } from '#common/lists';
import { endOf, spanKey, type Span } from '#common/span';
import { grouped } from '#common/words';
import type { Hint } from '#server/languages/shared/adapter';
import {
  itemSpan,
  keywordSpan,
  lastItem,
  numberOf,
  numbersIn,
  valueOf,
  type Definition,
} from '../model/definition';
import { findLoop, skipsOwnRuns, type RdJob } from '../model/jobs';
import type { Profile } from '../model/profile';
import { countThreadGroups } from '../model/storage';
import { forEachItem, isNear } from './cursor';
import { treeSummary } from './describe';
import { fullKeyword, isKeywordLiteral, isSectionKnown } from './format';

/** What the workloads of a raw job run on. */
interface SdThreadTotals {
  readonly sds: number;
  /** The sum of the sds' own settings. */
  readonly threads: number;
}

export function getHints(profile: Profile, range: Span): Hint[] {
  const fsds = profile.sections.fsd.filter((fsd) => endsIn(fsd, range));
  const jobs = profile.jobs.filter(({ rd }) => endsIn(rd, range));
  const known = new Map<string, SdThreadTotals>();
  const hints = [
    ...abbreviationHints(profile, range),
    ...fsds.flatMap((fsd) => hintAfter(fsd, treeSummary(fsd))),
    ...jobs.flatMap((job) => hintAfter(job.rd, concurrencyText(job, profile, known))),
  ];
  const shown = hints.filter(
    ({ at }) => at.file === range.file && at.line >= range.line && at.line <= range.endLine,
  );
  // Host markers make several definitions of one line.
  return uniqueBy(shown, ({ at }) => spanKey(at));
}

function abbreviationHints(profile: Profile, { file, line, endLine }: Span): Hint[] {
  const hints: Hint[] = [];
  forEachItem(profile, file, (item, definition) => {
    if (!isNear(item, line, endLine) || !isSectionKnown(profile, definition)) return;
    const full = fullKeyword(item);
    if (full === undefined || item.syntax.text === '' || !isKeywordLiteral(item)) return;
    const text = full.slice(item.syntax.keyword.length);
    hints.push({ at: endOf(keywordSpan(item)), text, isAttached: true });
  });
  return hints;
}

function endsIn(definition: Definition, { line, endLine }: Span): boolean {
  return isNear(lastItem(definition), line, endLine);
}

/** Without the arrow, its number would read as a part of the value before it. */
function hintAfter(definition: Definition, text: string | undefined): Hint[] {
  if (text === undefined) return [];
  return [{ at: endOf(itemSpan(lastItem(definition))), text: `→ ${text}`, isAttached: false }];
}

/** An rd's `threads` count for each sd or fwd. This returns the total, where that differs. */
export function concurrencyText(
  job: RdJob,
  profile: Profile,
  known = new Map<string, SdThreadTotals>(),
): string | undefined {
  // On concatenated sds, threads count for all of them together.
  const isConcatenated = valueOf(profile.general, 'concatenatesds') === true;
  if (!job.isValid || job.split !== undefined || isConcatenated) return undefined;
  if (profile.kind === 'raw') {
    const { sds, threads } = sumStorage(job, known);
    const bounds = boundsText(job, (onRd) =>
      onRd === undefined ? threads : Math.max(1, onRd) * sds,
    );
    return bounds && `${bounds} outstanding I/O${bounds === '1' ? '' : 's'}`;
  }
  if (skipsOwnRuns(job.rd)) return undefined;
  const bounds = boundsText(job, (onRd) => countFileThreads(job, profile, onRd));
  return bounds && (bounds === '1' ? '1 thread' : `${bounds} threads in total`);
}

/** Each group of an fwd gets at least one thread. */
function countFileThreads(job: RdJob, profile: Profile, onRd: number | undefined): number {
  return sumBy(job.workloads, (fwd) => {
    const groups = countThreadGroups(job, fwd, profile);
    const asked = onRd ?? numberOf(fwd.definition, 'threads') ?? 1;
    return groups === 0 ? 0 : groups * Math.max(1, Math.floor(asked / groups));
  });
}

/** The totals for the least and the most threads of the rd's loop, or for no loop. */
function boundsText(job: RdJob, totalFor: (onRd?: number) => number): string | undefined {
  const loop = numbersIn(findLoop(job, 'threads')?.values);
  const ends = loop.length > 0 ? [Math.min(...loop), Math.max(...loop)] : [undefined];
  const totals = ends.map((threads) => totalFor(threads));
  const isWritten = totals.every((total, index) => total === ends[index]);
  if (isWritten || !totals.every(Number.isSafeInteger)) return undefined;
  return [...new Set(totals)].map(grouped).join('–');
}

/** Many jobs have the same references, whose sds are then added up once. */
function sumStorage({ workloads }: RdJob, known: Map<string, SdThreadTotals>): SdThreadTotals {
  const selections = new Map(workloads.map((each) => [each.reference?.syntax.text, each.targets]));
  const key = [...selections.keys()].join('\n');
  const remembered = known.get(key);
  if (remembered) return remembered;
  const sds = new Set([...selections.values()].flatMap(({ members }) => members));
  const threads = sumBy([...sds], (sd) => numberOf(sd, 'threads') ?? 0);
  const storage = { sds: sds.size, threads };
  known.set(key, storage);
  return storage;
}
