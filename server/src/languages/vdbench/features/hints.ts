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
  wordsIn,
  type Definition,
} from '../model/definition';
import { findHosts } from '../model/hosts';
import { findLoop, skipsOwnRuns, type RdJob, type RdWorkload } from '../model/jobs';
import type { Profile } from '../model/profile';
import { forEachItem, isNear } from './cursor';
import { treeSummary } from './describe';
import { fullKeyword, isKeywordLiteral, isSectionKnown } from './format';

/** What the workloads of a raw job run on. */
interface Storage {
  readonly sds: number;
  /** The sum of the sds' own settings. */
  readonly threads: number;
}

export function getHints(profile: Profile, range: Span): Hint[] {
  const hints = [
    ...abbreviationHints(profile, range),
    ...treeHints(profile, range),
    ...concurrencyHints(profile, range),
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

function treeHints({ definitions }: Profile, range: Span): Hint[] {
  return definitions
    .filter((definition) => definition.section === 'fsd' && endsIn(definition, range))
    .flatMap((fsd) => hintAfter(fsd, treeSummary(fsd)));
}

function concurrencyHints(profile: Profile, range: Span): Hint[] {
  const concurrencyOf = createConcurrencyText(profile);
  return profile.jobs
    .filter(({ rd }) => endsIn(rd, range))
    .flatMap((job) => hintAfter(job.rd, concurrencyOf(job)));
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
function createConcurrencyText(profile: Profile): (job: RdJob) => string | undefined {
  // On concatenated sds, threads count for all of them together.
  const isConcatenated = valueOf(profile.general, 'concatenatesds') === true;
  const known = new Map<string, Storage>();
  return (job) => {
    if (!job.isValid || job.split !== undefined || isConcatenated) return undefined;
    if (profile.kind === 'raw') return outstandingText(job, sumStorage(job, known));
    return skipsOwnRuns(job.rd) ? undefined : fileThreadsText(job, profile);
  };
}

function outstandingText(job: RdJob, { sds, threads }: Storage): string | undefined {
  const bounds = boundsText(job, (each) =>
    each === undefined ? threads : Math.max(1, each) * sds,
  );
  return bounds && `${bounds} outstanding I/O${bounds === '1' ? '' : 's'}`;
}

function fileThreadsText(job: RdJob, profile: Profile): string | undefined {
  const bounds = boundsText(job, (each) =>
    sumBy(job.workloads, (fwd) => countThreads(fwd, each, job, profile)),
  );
  return bounds && (bounds === '1' ? '1 thread' : `${bounds} threads in all`);
}

/** An fwd's threads are divided over its fsds, hosts and operations, with at least one each. */
function countThreads(
  { definition, targets }: RdWorkload,
  onRd: number | undefined,
  { rd }: RdJob,
  { catalogs }: Profile,
): number {
  const hosts = findHosts(catalogs.hd.members, definition).length;
  const operations = Math.max(1, wordsIn(valueOf(rd, 'operations')).length);
  const parts = targets.members.length * hosts * operations;
  const asked = onRd ?? numberOf(definition, 'threads') ?? 1;
  return parts === 0 ? 0 : parts * Math.max(1, Math.floor(asked / parts));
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
function sumStorage({ workloads }: RdJob, known: Map<string, Storage>): Storage {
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
