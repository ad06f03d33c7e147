// Completion, hover and code actions for directives, in any language.
import type { Fix } from '#common/finding';
import { throughputText } from '#common/numberText';
import {
  countIosNeeded,
  DEFAULT_ROUNDS,
  STEADY_WINDOW,
  type Condition,
  type Directives,
} from '#common/plan/directives';
import type { SourceFile } from '#common/source';
import { spanInLine, touches, type Position } from '#common/span';
import { grouped } from '#common/words';
import type { Hover } from '../adapter';
import { sourceLines } from '../analysis';
import {
  NO_SUGGESTIONS,
  unlessComplete,
  withoutDoubling,
  type Completion,
  type Completions,
} from '../completion';
import { IGNORE, insertLineAbove } from '../suppression';
import { describeConflict, formatLoopValue, type DirectiveTarget } from './combine';
import { SILENT, type CommentPart } from './findings';
import { DIRECTIVE_NAMES, parseDirective, STEADY_FIGURES, type DirectiveName } from './parse';

const DOCS: Readonly<Record<DirectiveName, string>> = {
  require:
    'Checks each condition on each point below, and reports PASS or FAIL. Unless all pass, `benchlens run` exits with code 1.\n\nExample: `iops>=50k, read.p99.9<=5ms`',
  steady: `Repeats the points below in rounds, until the last ${STEADY_WINDOW} rounds are steady. The result comes from those rounds. They are steady when their range is at most 20% of their mean, and their trend is at most 10% of it.`,
  search:
    'Finds the highest rate at which the latency stays within the limits, for each combination of the loops below.\n\nExample: `p99<=2ms`',
  prepare:
    'Marks the points below as preparation. Their figures are shown, but are left out of summaries, peaks and comparisons.',
};

const OPTION_DOCS = {
  rounds: `The maximum number of rounds. The default is ${DEFAULT_ROUNDS}.`,
  figure: 'What must be steady: `iops` (the default), `throughput` or `mean` (the mean latency).',
  track:
    'A point that must be steady, by its loop values: `track=(rdpct=0,xfersize=4k)`. Repeat it for more points. Without it, all points must be steady.',
} as const;

const ACTIONS: Readonly<Record<DirectiveName, { title: string; rest: string }>> = {
  require: { title: 'Add a requirement', rest: ' p99<=5ms' },
  steady: { title: 'Repeat until steady', rest: ` rounds=${DEFAULT_ROUNDS}` },
  search: { title: 'Search for the highest rate within a latency limit', rest: ' p99<=2ms' },
  prepare: { title: 'Mark as preparation', rest: '' },
};

const LATENCIES = ['p99', 'p99.9', 'p99.99', 'p99.999', 'p95', 'p90', 'p50', 'mean', 'max'];

/** What may stand at the cursor, and the part of it that is typed. */
interface Proposal {
  readonly typed: string;
  readonly entries: readonly Completion[];
}

/** For a comment on a line of its own. Returns nothing where that is no directive. */
export function completeDirective(
  text: string,
  at: Position,
  findSubject: () => DirectiveTarget | undefined,
): Completions | undefined {
  const before = text.slice(0, at.column - 1);
  const after = text.slice(before.length);
  const proposal = propose(before, after, findSubject);
  if (!proposal) return undefined;
  const { typed } = proposal;
  const rest = /^[\w.-]*/.exec(after)?.[0] ?? '';
  const entries = proposal.entries.filter(({ label }) => label.startsWith(typed.toLowerCase()));
  const offered = { entries, isPartial: true };
  // A word that needs a sign or a blank after it is not complete without that.
  const isOpen = after === '' && entries.every(({ continues }) => continues);
  const suggestions = isOpen ? offered : unlessComplete(offered, { typed, rest });
  const column = before.length + 1;
  return {
    ...(entries.length > 0
      ? withoutDoubling(suggestions, after.charAt(rest.length))
      : NO_SUGGESTIONS),
    span: spanInLine(at.file, at.line, column - typed.length, column + rest.length),
  };
}

export function hoverDirective(comment: CommentPart, at: Position): Hover | undefined {
  const directive = parseDirective(comment, SILENT);
  if (!directive) return undefined;
  const { name, nameSpan, conditions } = directive;
  if (touches(nameSpan, at)) {
    return { span: nameSpan, markdown: `**benchlens-${name}**\n\n${DOCS[name]}` };
  }
  const written = conditions.find(({ span }) => touches(span, at));
  if (written) return { span: written.span, markdown: describeCondition(written.condition) };
  for (const [key, doc] of name === 'steady' ? Object.entries(OPTION_DOCS) : []) {
    for (const { index, 0: item } of comment.text.matchAll(new RegExp(`\\b${key}=\\S*`, 'gi'))) {
      const span = comment.locate(index, index + item.length);
      if (touches(span, at)) return { span, markdown: `**${key}**\n\n${doc}` };
    }
  }
  return undefined;
}

/** The line on which a definition begins, and its language's comment sign. */
interface DefinitionLine {
  readonly source: SourceFile;
  readonly line: number;
  readonly sign: string;
}

/** An action for each directive that a definition can take besides those that it has. */
export function listDirectiveActions(
  subject: DirectiveTarget,
  given: Directives | undefined,
  { source, line, sign }: DefinitionLine,
): Fix[] {
  const has: Record<DirectiveName, boolean> = {
    require: (given?.require.length ?? 0) > 0,
    steady: given?.steady !== undefined,
    search: given?.search !== undefined,
    prepare: given?.isPreparation === true,
  };
  const fits = (name: DirectiveName): boolean =>
    !has[name] &&
    subject.findObstacle(name) === undefined &&
    !DIRECTIVE_NAMES.some((other) => has[other] && describeConflict(name, other));
  const lines = sourceLines(source);
  const indent = /^[ \t]*/.exec(lines[line - 1] ?? '')?.[0] ?? '';
  // An ignore comment covers only the line right below it.
  const above = lines[line - 2]?.includes(`${IGNORE} `) ? line - 1 : line;
  return DIRECTIVE_NAMES.filter(fits).map((name) => {
    const { title, rest } = ACTIONS[name];
    const example = name === 'require' ? ` ${subject.exampleCondition ?? rest.trim()}` : rest;
    const text = `${indent}${sign} benchlens-${name}${example}`;
    return { title: `${title} (benchlens-${name})`, edits: [insertLineAbove(source, above, text)] };
  });
}

function propose(
  before: string,
  after: string,
  findSubject: () => DirectiveTarget | undefined,
): Proposal | undefined {
  // A shorter start could be a finished word of an ordinary comment.
  const start = /^\s*[#*/!]+(?:\s*(benchl[\w-]*)| )$/i.exec(before);
  if (start && (start[1] !== undefined || after === '')) {
    return { typed: start[1] ?? '', entries: listNames(findSubject()) };
  }
  const [, name, list = ''] =
    /^\s*[#*/!]+\s*benchlens-(require|search|steady):?\s(.*)$/i.exec(before) ?? [];
  if (name === undefined || /(^|\s)([#!]|\/\/)|\$\w*$/.test(list)) return undefined;
  const typed = /[\w.]*$/.exec(list.slice(-40))?.[0] ?? '';
  const lead = list.slice(0, list.length - typed.length);
  if (name.toLowerCase() === 'steady') return { typed, entries: listOptions(lead, findSubject()) };
  if (!/^$|[,;]$/.test(lead.trim())) return { typed, entries: [] };
  const hasComparison = /^[\w.]*\s*[<>≤≥=]/.test(after);
  const figures = [
    ...(name.toLowerCase() === 'search' ? [] : ['iops', 'throughput']),
    ...LATENCIES,
  ];
  const direction = /^(read|write)\./i.exec(typed)?.[0].toLowerCase() ?? '';
  const entries = figures.map((figure): Completion => {
    const label = direction + figure;
    const sign = LATENCIES.includes(figure) ? '<=' : '>=';
    const entry = { label, kind: 'keyword', detail: describeLimit(figure) } as const;
    return hasComparison ? entry : { ...entry, text: label + sign, continues: true };
  });
  const directions = ['read', 'write'].map((one): Completion => ({
    label: `${one}.`,
    kind: 'keyword',
    detail: `${one}s only`,
    continues: true,
  }));
  return { typed, entries: direction ? entries : [...entries, ...directions] };
}

function describeLimit(figure: string): string {
  if (figure === 'iops') return 'such as iops>=50k';
  return figure === 'throughput' ? 'such as throughput>=500MiB/s' : `such as ${figure}<=5ms`;
}

function listNames(subject: DirectiveTarget | undefined): Completion[] {
  const own = DIRECTIVE_NAMES.filter((name) => subject?.findObstacle(name) === undefined).map(
    (name): Completion => {
      const label = `benchlens-${name}`;
      const entry = { label, kind: 'definition', doc: DOCS[name] } as const;
      const needsMore = name === 'require' || name === 'search';
      return needsMore ? { ...entry, text: `${label} `, continues: true } : entry;
    },
  );
  const doc = 'Hides the findings with these codes on the line below.';
  return [...own, { label: IGNORE, kind: 'definition', text: `${IGNORE} `, doc, continues: true }];
}

function listOptions(lead: string, subject: DirectiveTarget | undefined): Completion[] {
  const toValue = (label: string): Completion => ({ label, kind: 'value' });
  const key = /(\w{1,20})=$/.exec(lead)?.[1]?.toLowerCase();
  if (lead.lastIndexOf('(') > lead.lastIndexOf(')')) {
    const loops = subject?.loops ?? [];
    const used = lead.slice(lead.lastIndexOf('('));
    if (key !== undefined) {
      const loop = loops.find(({ name }) => name === key.replace(/^for/, ''));
      return (loop?.values ?? []).slice(0, 100).map(formatLoopValue).map(toValue);
    }
    return loops
      .filter(({ name }) => !used.includes(`${name}=`))
      .map(({ name }) => ({ label: name, kind: 'keyword', text: `${name}=`, continues: true }));
  }
  if (key !== undefined) return key === 'figure' ? STEADY_FIGURES.map(toValue) : [];
  if (/[^\s,]$/.test(lead)) return [];
  return Object.entries(OPTION_DOCS)
    .filter(([label]) => (label === 'track' ? subject?.loops.length !== 0 : !lead.includes(label)))
    .map(([label, doc]) => {
      const text = label === 'track' ? 'track=(' : `${label}=`;
      return { label, kind: 'keyword', text, doc, continues: true };
    });
}

const COMPARISON_WORDS = { '<': 'below', '<=': 'at most', '>': 'above', '>=': 'at least' } as const;

/** In the units of the results, so that 50k and GB/s leave no doubt. */
function describeCondition({ direction, figure, comparison, limit }: Condition): string {
  const ios = direction ? `${direction}s` : 'all I/Os';
  const bound = COMPARISON_WORDS[comparison];
  const amount = grouped(Number(limit.toPrecision(6)));
  if (figure === 'iops') return `The rate of ${ios} must be ${bound} **${amount} IOPS**.`;
  if (figure === 'throughput') {
    const scaled = limit >= 1024 ? ` (${throughputText(limit)})` : '';
    return `The throughput of ${ios} must be ${bound} **${amount} MiB/s**${scaled}.`;
  }
  if (typeof figure !== 'number') {
    const kind = figure === 'mean' ? 'mean' : 'highest';
    return `The ${kind} latency of ${ios} must be ${bound} **${amount} ms**.`;
  }
  return `The p${figure} latency of ${ios} must be ${bound} **${amount} ms**. This is the time within which ${figure}% of them complete.\n\nChecking this needs at least ${grouped(countIosNeeded(figure))} ${direction ?? 'I/O'}s.`;
}
