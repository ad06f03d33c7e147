import { endOf, spanKey, type Span } from '../../common/span';
import { grouped } from '../../common/words';
import {
  itemSpan,
  keywordSpan,
  lastItem,
  numberOf,
  numbersIn,
  valueOf,
  type Definition,
} from '../model/definition';
import { loopNamed, type Job } from '../model/jobs';
import type { Profile } from '../model/profile';
import { forEachItem, isNear } from './cursor';
import { treeSummary } from './describe';
import { isKeywordLiteral, spelledOut } from './spelling';

export interface Hint {
  readonly at: Span;
  readonly text: string;
  /** It goes on from the word before it, with no gap. */
  readonly isAttached: boolean;
}

/** What the workloads of a job run on. */
interface Storage {
  readonly sds: number;
  /** The sum of the sds' own settings. */
  readonly threads: number;
}

export function hintsIn(profile: Profile, range: Span): Hint[] {
  const hints = [
    ...abbreviationHints(profile, range),
    ...treeHints(profile, range),
    ...outstandingHints(profile, range),
  ];
  const shown = hints.filter(
    ({ at }) => at.file === range.file && at.line >= range.line && at.line <= range.endLine,
  );
  // Host markers make several definitions of one line.
  return [...new Map(shown.map((hint) => [spanKey(hint.at), hint])).values()];
}

function abbreviationHints(profile: Profile, { file, line, endLine }: Span): Hint[] {
  const hints: Hint[] = [];
  forEachItem(profile, file, (item) => {
    const full = isNear(item, line, endLine) ? spelledOut(item) : undefined;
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

function outstandingHints({ kind, general, jobs }: Profile, range: Span): Hint[] {
  // On concatenated sds, threads count for all of them together.
  if (kind !== 'raw' || valueOf(general, 'concatenatesds') === true) return [];
  const known = new Map<string, Storage>();
  return jobs
    .filter((job) => job.isSound && job.split === undefined && endsIn(job.rd, range))
    .flatMap((job) => hintAfter(job.rd, outstandingText(job, storageOf(job, known))));
}

/** Threads count per sd. With one sd, an rd's own `threads` already is the total. */
function outstandingText(job: Job, { sds, threads }: Storage): string | undefined {
  const loop = numbersIn(loopNamed(job, 'threads')?.values);
  if (sds === 1 && loop.length > 0) return undefined;
  const totals = loop.length > 0 ? loop.map((each) => Math.max(1, each) * sds) : [threads];
  const bounds = new Set([Math.min(...totals), Math.max(...totals)].map(grouped));
  return `${[...bounds].join('–')} outstanding`;
}

/** Many jobs have the same references, whose sds are then added up once. */
function storageOf({ workloads }: Job, known: Map<string, Storage>): Storage {
  const selections = new Map(workloads.map((each) => [each.reference?.syntax.text, each.targets]));
  const key = [...selections.keys()].join('\n');
  const remembered = known.get(key);
  if (remembered) return remembered;
  const sds = new Set([...selections.values()].flatMap(({ members }) => members));
  const threads = [...sds].reduce((sum, sd) => sum + (numberOf(sd, 'threads') ?? 0), 0);
  const storage = { sds: sds.size, threads };
  known.set(key, storage);
  return storage;
}

function endsIn(definition: Definition, { line, endLine }: Span): boolean {
  return isNear(lastItem(definition), line, endLine);
}

function hintAfter(definition: Definition, text: string | undefined): Hint[] {
  if (text === undefined) return [];
  return [{ at: endOf(itemSpan(lastItem(definition))), text, isAttached: false }];
}
