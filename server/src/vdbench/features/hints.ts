import { endOf, spanKey, type Span } from '../../common/span';
import { counted, grouped, sizeText } from '../../common/words';
import { fullSpelling } from '../keywords/table';
import {
  itemSpan,
  keywordSpan,
  lastItem,
  numberOf,
  numbersIn,
  type Definition,
} from '../model/definition';
import { loopNamed, type Job } from '../model/jobs';
import type { Profile } from '../model/profile';
import { fileCount, shapeOf, treeBytes } from '../model/storage';
import { isLiteral } from '../syntax/stream';
import { itemsIn } from './cursor';

export interface Hint {
  readonly at: Span;
  readonly text: string;
  /** It goes on from the word before it, with no gap. */
  readonly isAttached: boolean;
}

export function hintsIn(profile: Profile, { file, line, endLine }: Span): Hint[] {
  const isShown = (span: Span): boolean =>
    span.file === file && span.line >= line && span.line <= endLine;
  const hints: Hint[] = [];
  const summarise = (definition: Definition, summary: () => string | undefined): void => {
    const end = lastItem(definition).statement.lines.at(-1);
    if (!end || end.number < line || end.number > endLine || end.file !== file) return;
    const text = summary();
    if (text !== undefined)
      hints.push({ at: endOf(itemSpan(lastItem(definition))), text, isAttached: false });
  };

  for (const { item } of itemsIn(profile, file)) {
    const { keyword, syntax, statement } = item;
    const rest = keyword ? fullSpelling(keyword, syntax.keyword).slice(syntax.keyword.length) : '';
    // `size` for `sizes` needs no explaining.
    if (rest === '' || rest === 's' || syntax.text === '') continue;
    const span = keywordSpan(item);
    if (isShown(span) && isLiteral(statement, { start: syntax.start, end: syntax.keywordEnd })) {
      hints.push({ at: endOf(span), text: rest, isAttached: true });
    }
  }
  for (const fsd of profile.definitions) {
    if (fsd.section === 'fsd' && !fsd.isTemplate && !fsd.isDamaged)
      summarise(fsd, () => treeSummary(fsd));
  }
  for (const job of profile.kind === 'raw' ? profile.jobs : []) {
    if (job.isSound) summarise(job.rd, () => outstanding(job));
  }
  return [...new Map(hints.map((hint) => [spanKey(hint.at), hint])).values()];
}

function treeSummary(fsd: Definition): string {
  const shape = shapeOf(fsd);
  const each =
    fsd.items.some(({ key }) => key === 'count') || fsd.inherited.has('count') ? ' each' : '';
  return `${counted(fileCount(shape), 'file')}, ${sizeText(treeBytes(shape))}${each}`;
}

/** Threads count per sd, so the total is only worth a hint where there are several sds. */
function outstanding(job: Job): string | undefined {
  const sds = [...new Set(job.workloads.flatMap(({ targets }) => targets.members))];
  const loop = numbersIn(loopNamed(job, 'threads')?.values);
  if (job.split !== undefined || (sds.length === 1 && loop.length > 0)) return undefined;
  const own = sds.reduce((sum, sd) => sum + (numberOf(sd, 'threads') ?? 0), 0);
  const totals = loop.length > 0 ? loop.map((threads) => Math.max(1, threads) * sds.length) : [own];
  const bounds = new Set([Math.min(...totals), Math.max(...totals)].map(grouped));
  return `${[...bounds].join('–')} outstanding`;
}
