// Reads a job file into its sections, with the lines of included files in their places.
import { dirname } from 'node:path';
import { memoize } from '#common/lists';
import { resolvePath } from '#common/paths';
import { isUnreadable, requireText, type Files, type SourceFile } from '#common/source';
import { spanInLine, type Span } from '#common/span';
import { grouped, shortened } from '#common/words';
import type { Include } from '#server/languages/shared/analysis';
import { LimitExceeded, replacement } from '#server/languages/shared/findings';
import type { FioReporter } from '../findings';
import { FIO_LIMITS, LIMITS } from '../limits';
import { lineSpan, parse, type JobFileLine } from '../syntax/parse';

export interface JobSection {
  /** Absent for the options above the first section. */
  readonly header: JobFileLine | undefined;
  /** As fio reads it. */
  readonly name: string;
  readonly isGlobal: boolean;
  /** Its options, also the included ones. */
  readonly lines: JobFileLine[];
  /** The comments between the line before it and its header. */
  readonly comments: readonly JobFileLine[];
  /** In the root file. */
  lastLine: number;
  /** It includes a file that could not be read, which may set any option. */
  isIncomplete: boolean;
}

export interface JobText {
  readonly root: SourceFile;
  readonly sections: readonly JobSection[];
  readonly sources: readonly SourceFile[];
  readonly includes: readonly (Include & { readonly section: JobSection })[];
}

const INCLUDE_LENGTH = 'include '.length;

export function readText(root: SourceFile, files: Files, report: FioReporter): JobText {
  const sections: JobSection[] = [];
  const sources = new Map([[root.path, root]]);
  const includes: JobText['includes'][number][] = [];
  const parseWithinLimits = createLimitedParser();

  const include = (
    line: JobFileLine,
    section: JobSection,
    chain: readonly JobFileLine[],
    isLast: boolean,
  ): void => {
    const span = includedPathSpan(line);
    if (includes.length >= LIMITS.includes) {
      throw new LimitExceeded(
        span,
        `BenchLens reads at most ${grouped(LIMITS.includes)} include lines.`,
      );
    }
    const { file, tried, problem } = findIncluded(
      line,
      root,
      (path) => sources.get(path) ?? files.read(path),
    );
    const isCycle = [...chain, line].some(({ source }) => source.path === file?.path);
    const via = chain[0] && includedPathSpan(chain[0]);
    includes.push({ span, file: isCycle ? undefined : file, tried, section, ...(via && { via }) });
    if (!file || isCycle) {
      section.isIncomplete = true;
      reportInclude(
        line,
        problem ?? 'includes itself, so fio would never finish reading it. Remove this line',
        isLast && !isCycle,
        report,
      );
      return;
    }
    sources.set(file.path, file);
    for (const inner of parseWithinLimits(file)) {
      if (inner.kind === 'option') addOption(section, inner);
      else if (inner.kind === 'include') include(inner, section, [...chain, line], false);
      else if (inner.kind === 'header') {
        const message =
          'An included file can contain only options. Move this section to the main job file.';
        report.add('bad-section', lineSpan(inner), message);
      }
    }
  };

  const lines = parseWithinLimits(root);
  let comments: JobFileLine[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.kind === 'comment') {
      comments.push(line);
      continue;
    }
    const current = line.kind === 'header' ? undefined : sections.at(-1);
    const section = current ?? openSection(line, comments);
    if (!current && sections.push(section) > LIMITS.sections) {
      throw new LimitExceeded(
        lineSpan(line),
        `BenchLens reads at most ${grouped(LIMITS.sections)} sections in a file.`,
      );
    }
    section.lastLine = line.number;
    comments = [];
    if (line.kind === 'option') addOption(section, line);
    else if (line.kind === 'include') include(line, section, [], endsSection(lines, index));
  }
  // Whichever file includes one that has no section may set any option.
  const [only] = sections.length === 1 ? sections : [];
  if (only && !only.header) only.isIncomplete = true;
  return { root, sections, sources: [...sources.values()], includes };
}

/** The flags in a comment such as `fio this.fio --ioengine=xnvme`, which says how the file is run. */
export const listCommentedFlags = memoize(({ root }: JobText): ReadonlySet<string> => {
  const comments = parse(root).filter(
    ({ kind, text }) => kind === 'comment' && text.includes('--'),
  );
  return new Set(comments.flatMap(({ text }) => text.match(/(?<=\s--)\w+/g) ?? []));
});

/** A line that is too long gets only that finding. */
function addOption({ lines }: JobSection, line: JobFileLine): void {
  if (line.text.length <= FIO_LIMITS.lineBytes) lines.push(line);
}

/** fio skips one character after the word, whichever that is. */
export function includedPathSpan(line: JobFileLine): Span {
  return lineSpan(line, line.text.length > INCLUDE_LENGTH ? INCLUDE_LENGTH : 0);
}

export function headerSpan({ header, lines }: JobSection, root: SourceFile): Span {
  const line = header ?? lines[0];
  return line ? lineSpan(line) : spanInLine(root.path, 1, 1, 1);
}

/** The name is the line without its first and last character, whatever the last one is. */
function openSection(line: JobFileLine, comments: readonly JobFileLine[]): JobSection {
  const header = line.kind === 'header' ? line : undefined;
  const name = header?.text.slice(1, -1).slice(0, FIO_LIMITS.sectionName) ?? '';
  const isGlobal = !header || name.startsWith('global');
  return {
    header,
    name,
    isGlobal,
    lines: [],
    comments,
    lastLine: line.number,
    isIncomplete: false,
  };
}

function endsSection(lines: readonly JobFileLine[], index: number): boolean {
  let next = index + 1;
  while (lines[next]?.kind === 'comment') next++;
  return (lines[next]?.kind ?? 'header') === 'header';
}

function createLimitedParser(): (source: SourceFile) => readonly JobFileLine[] {
  let characters = 0;
  let lines = 0;
  return (source) => {
    const { path, text } = source;
    characters += text.length;
    for (const breaks = /\r\n?|\n/g; lines <= LIMITS.lines && breaks.test(text);) lines++;
    if (lines <= LIMITS.lines && characters <= LIMITS.characters) return parse(source);
    const message = `BenchLens reads at most ${grouped(LIMITS.lines)} lines and ${grouped(LIMITS.characters)} characters, counting included files.`;
    throw new LimitExceeded(spanInLine(path, 1, 1, 1), message);
  };
}

/** fio looks in its working directory first, which is taken to be the job file's folder. */
function findIncluded(
  { text, source }: JobFileLine,
  root: SourceFile,
  read: Files['read'],
): { file?: SourceFile; tried: string[]; problem?: string } {
  const name = text.slice(INCLUDE_LENGTH);
  if (name === '') return { tried: [], problem: 'name is missing' };
  const tried = [...new Set([root, source].map(({ path }) => resolvePath(dirname(path), name)))];
  for (const path of tried) {
    const found = read(path);
    const file = isUnreadable(found) ? found : requireText(found);
    if (!isUnreadable(file)) return { file, tried };
    if (file.cause !== 'missing') return { tried, problem: file.reason };
  }
  return { tried, problem: "does not exist in the job file's folder" };
}

/** On a section's last line, fio prints an error and then runs without the file. */
function reportInclude(
  line: JobFileLine,
  problem: string,
  goesOn: boolean,
  report: FioReporter,
): void {
  const name = line.text.slice(INCLUDE_LENGTH);
  const plain = name.slice(0, 4096).replace(/^[\s=]*["']?|["']$/g, '');
  const advice = [
    plain !== name && ' Spaces and quotes are read as part of its name.',
    name.includes('${') && ' fio does not replace variables in this line.',
    goesOn && ' fio would run without it.',
  ];
  const file = name === '' ? 'The file' : `The file '${shortened(name)}'`;
  const fix =
    plain === name
      ? undefined
      : replacement(`Change to include ${plain}`, lineSpan(line), `include ${plain}`);
  const message = `${file} ${problem}.${advice.filter(Boolean).join('')}`;
  report.add('bad-include', includedPathSpan(line), message, {
    fix,
    severity: goesOn ? 'warning' : 'error',
  });
}
