// Checks the directives above one definition against it, and joins them for the plan.
import { nearest } from '#common/nearest';
import {
  countIosNeeded,
  type Condition,
  type Directives,
  type SteadyDirective,
} from '#common/plan/directives';
import type { Loops } from '#common/plan/plan';
import { grouped, listed, shortened, suffixedSize } from '#common/words';
import { replacement } from '../findings';
import { isLatency } from './conditions';
import { phraseSpan, type DirectiveReporter } from './findings';
import type { Directive, DirectiveName, TrackOption } from './parse';

/** What a language tells of the rd, section or card below some directives. */
export interface DirectiveTarget {
  /** The `definition` of its runs. */
  readonly name: string;
  /** By the names and with the values that its runs have. */
  readonly loops: readonly SubjectLoop[];
  /** What a new requirement starts with, where a latency would not suit. */
  readonly exampleCondition?: string;
  /** Why a directive cannot work here, as one or two sentences. */
  readonly findObstacle: (name: DirectiveName) => string | undefined;
  /** False only where it is certain that no point does it. */
  readonly does: (direction: 'read' | 'write') => boolean;
  /** Where a fixed rate tells: the measured I/Os of the point that has the fewest. */
  readonly countIos: (direction: Condition['direction']) => number | undefined;
}

export interface SubjectLoop {
  readonly name: string;
  readonly values: readonly (number | string)[];
}

export function combineDirectives(
  directives: readonly Directive[],
  subject: DirectiveTarget,
  report: DirectiveReporter,
): Directives | undefined {
  const [first] = directives;
  if (!first) return undefined;
  const main = directives.find(({ name }) => name !== 'require');
  for (const directive of directives) {
    const { name, nameSpan, span } = directive;
    const obstacle = subject.findObstacle(name);
    const conflict = main && directive !== main ? describeConflict(name, main.name) : undefined;
    const details = { fix: replacement(`Remove benchlens-${name}`, span, '') };
    if (conflict) report.add('conflicting-directives', nameSpan, conflict, details);
    else if (obstacle) report.add('unsuitable-directive', nameSpan, obstacle, details);
    else checkConditions(directive, subject, report);
  }
  const conditionsOf = (wanted: DirectiveName): Condition[] =>
    directives
      .filter(({ name }) => name === wanted)
      .flatMap(({ conditions }) => conditions.map(({ condition }) => condition));
  return {
    rd: subject.name,
    span: first.span,
    isPreparation: main?.name === 'prepare',
    require: conditionsOf('require'),
    ...(main?.name === 'steady' ? { steady: resolveSteady(main, subject, report) } : {}),
    ...(main?.name === 'search' ? { search: conditionsOf('search') } : {}),
  };
}

/** A loop's value as a person would write it. */
export function formatLoopValue(value: number | string): string {
  return typeof value === 'number' ? suffixedSize(value) : value;
}

/** The conditions of several `require` lines add up, and so do those of several `search` lines. */
export function describeConflict(name: DirectiveName, other: DirectiveName): string | undefined {
  if (name === 'require' || other === 'require') {
    return name === 'prepare' || other === 'prepare'
      ? 'benchlens-require cannot be used with benchlens-prepare, because the figures of a preparation are not checked. Remove one of them.'
      : undefined;
  }
  if (name === other)
    return name === 'search' ? undefined : `benchlens-${name} is given twice. Remove one of them.`;
  return `benchlens-${name} cannot be used together with benchlens-${other}. Move it to a second rd or job.`;
}

function checkConditions(
  { name, conditions }: Directive,
  subject: DirectiveTarget,
  report: DirectiveReporter,
): void {
  for (const { condition, span } of conditions) {
    const { direction, figure, comparison, text } = condition;
    if (direction && !subject.does(direction)) {
      const message = `The workload never ${direction}s, so this condition cannot be checked.`;
      const severity = name === 'search' ? 'error' : 'warning';
      const write = text.slice(direction.length + 1);
      report.add('unanswerable-condition', span, message, { severity, write });
      continue;
    }
    if (name === 'require' && isLatency(figure) && comparison.startsWith('>')) {
      const message =
        'This condition passes only if the latency is high. Did you mean an upper limit, with <=?';
      const write = text.replace(/[>≥]/, (sign) => (sign === '>' ? '<' : '≤'));
      report.add('bad-directive', span, message, { severity: 'warning', write });
    }
    if (typeof figure !== 'number') continue;
    const ios = subject.countIos(direction);
    const needed = countIosNeeded(figure);
    if (ios === undefined || ios >= needed) continue;
    const message = `Checking p${figure} needs at least ${grouped(needed)} ${direction ?? 'I/O'}s, but at this rate a point has only about ${grouped(Math.round(ios))}. Run for longer, or use a lower percentile.`;
    report.add('unanswerable-condition', span, message);
  }
}

function resolveSteady(
  { options }: Directive,
  subject: DirectiveTarget,
  report: DirectiveReporter,
): SteadyDirective {
  return { ...options, tracked: options.tracked.map((one) => resolveTrack(one, subject, report)) };
}

function resolveTrack(
  track: TrackOption,
  { loops }: DirectiveTarget,
  report: DirectiveReporter,
): Loops {
  const names = loops.map(({ name }) => name);
  const selected = new Map<string, number | string>();
  for (const { name, value } of track.loops) {
    const wanted = name.text.toLowerCase().replace(/^for/, '');
    const loop =
      loops.find((one) => one.name === name.text) ??
      loops.find((one) => one.name.toLowerCase() === wanted);
    if (!loop) {
      const known =
        names.length > 0
          ? `${names.length === 1 ? 'The only loop is' : 'The loops are'} ${listed(names)}.`
          : 'There are no loops here.';
      const message = `'${shortened(name.text)}' is not a loop here, so track= matches no point. ${known}`;
      report.add('bad-directive', phraseSpan(name), message, { write: nearest(wanted, names) });
      continue;
    }
    const found = loop.values.find((one) => isWrittenAs(one, value.text));
    if (selected.has(loop.name)) {
      const message = `A point has only one value of ${wanted}. To track another point, add another track=(…).`;
      report.add('bad-directive', phraseSpan(name), message);
    } else if (found === undefined) {
      const span = phraseSpan(value);
      const values = loop.values.map(formatLoopValue);
      const message = `No point has ${wanted}=${shortened(value.text)}. The loop has ${listed(values)}.`;
      const fixes = values.slice(0, 8).map((one) => replacement(`Change to ${one}`, span, one));
      report.add('bad-directive', span, message, { fixes });
    } else selected.set(loop.name, found);
  }
  return Object.fromEntries(selected);
}

function isWrittenAs(value: number | string, text: string): boolean {
  const [, digits, suffix = ''] = /^([\d.]+)(?:([kmgt])(?:i?b)?)?$/.exec(text.toLowerCase()) ?? [];
  if (digits === undefined || typeof value === 'string')
    return String(value).toLowerCase() === text.toLowerCase();
  return value === Number(digits) * 1024 ** ['', 'k', 'm', 'g', 't'].indexOf(suffix);
}
