import { dirname } from 'node:path';
import { LATEST_VERSION, type Version } from '#common/configuration/vdbenchVersions';
import { resolvePath } from '#common/paths';
import { indentOf, trimmed, trimmedLength } from '#common/plan/vdbenchText';
import { isUnreadable, splitLines, UNDECODED, type Files, type SourceFile } from '#common/source';
import { startOf, type Span } from '#common/span';
import { grouped, shortened } from '#common/words';
import type { Include } from '#server/languages/shared/analysis';
import {
  checkByteOrderMark,
  LimitExceeded,
  replacement,
  reportUndecoded,
} from '#server/languages/shared/findings';
import { looksLikeDirective } from '#server/languages/shared/directives/parse';
import type { Reporter } from '../findings';
import { LIMITS, MAX_PATH_LENGTH, VDBENCH_LIMITS } from '../limits';
import { partOfLine, wholeLine, type ProfileLine } from './line';
import {
  withDirectiveVariables,
  withOverwrites,
  withVariables,
  type Variables,
  type VariableUse,
} from './substitution';

export interface ReadEnvironment {
  readonly files: Files;
  readonly variables: Variables;
  readonly version: Version;
}

/** A profile's files, reduced to the lines that Vdbench keeps. */
export interface ProfileLines {
  readonly lines: ProfileLine[];
  /** The comment lines that BenchLens or Vdbench obeys. */
  readonly directives: ProfileLine[];
  readonly directiveBlocks: DirectiveBlock[];
  /** The kept lines whose remark may be a directive. */
  readonly remarkedLines: ProfileLine[];
  /** The profile first, then what it includes. */
  readonly sources: SourceFile[];
  readonly includes: Include[];
  readonly variableUses: VariableUse[];
  /** The `eof` lines that end a file early. */
  readonly ends: Span[];
}

/** The comments about an rd that stand between two kept lines of one file. */
export interface DirectiveBlock {
  readonly comments: ProfileLine[];
  /** The kept line that follows. */
  below?: ProfileLine;
  /** The number of the last line among them that is an rd with a comment sign before it. */
  disabledRd?: number;
}

export function readText(
  root: SourceFile,
  environment: ReadEnvironment,
  report: Reporter,
): ProfileLines {
  const text: ProfileLines = {
    lines: [],
    directives: [],
    directiveBlocks: [],
    remarkedLines: [],
    sources: [],
    includes: [],
    variableUses: [],
    ends: [],
  };
  readFile(root, { root, environment, report, text, includedLength: 0, expandedLength: 0 });
  return text;
}

/** The texts that lines are made from: the files, and the values of the variables. */
export function listInputs({ sources }: ProfileLines, { variables }: ReadEnvironment): string[] {
  return [...sources.map(({ text }) => text), ...Object.values(variables)];
}

export function isComment(text: string, indent: number = indentOf(text)): boolean {
  const first = text[indent];
  return first === '#' || first === '*' || first === '/';
}

interface ReadState {
  readonly root: SourceFile;
  readonly environment: ReadEnvironment;
  readonly report: Reporter;
  readonly text: ProfileLines;
  includedLength: number;
  expandedLength: number;
}

/** Bounds the work for a file that includes a large one many times. */
const MAX_INCLUDED_LENGTH = 16 * 1024 * 1024;

const MAX_USES = 131_072;

function readFile(file: SourceFile, reading: ReadState): void {
  const { text, report } = reading;
  const isIncluded = text.sources.length > 0;
  if (!text.sources.some(({ path }) => path === file.path)) text.sources.push(file);
  checkByteOrderMark(file, 'Vdbench cannot read', report);

  const hasVariables =
    file.text.includes('$') || file.text.includes('!') || reading.environment.version === '5.04.05';
  const namesBenchLens = file.text.includes('benchlens-');
  let block: DirectiveBlock | undefined;
  let number = 0;
  for (const written of splitLines(file.text)) {
    number++;
    if (written === '') continue;
    const plain: ProfileLine = { file: file.path, number, text: written, origin: undefined };
    if (isComment(written) && looksLikeDirective(written)) {
      if (!block) text.directiveBlocks.push((block = { comments: [] }));
      block.comments.push(readDirective(plain, reading));
      continue;
    }
    const line = hasVariables ? substitute(plain, isIncluded, reading) : plain;
    const indent = indentOf(line.text);
    if (indent >= line.text.length) continue;
    if (isComment(line.text, indent)) {
      readComment(line, reading);
      if (block && /^[\s#*/]+rd=/.test(line.text)) block.disabledRd = number;
    } else if (line.text.startsWith('eof', indent)) {
      readEnd(line, reading);
      return;
    } else if (!line.text.startsWith('include=', indent)) {
      keep(line, text.lines);
      if (namesBenchLens && written.includes('benchlens-')) text.remarkedLines.push(line);
      if (block) block.below = line;
      block = undefined;
    } else {
      readInclude(line, isIncluded, reading);
      block = undefined;
    }
  }
}

function substitute(line: ProfileLine, isIncluded: boolean, reading: ReadState): ProfileLine {
  const { environment, text } = reading;
  const { variables, version } = environment;
  if (version === LATEST_VERSION && isComment(line.text)) return line;
  const given = version === '5.04.05' && isIncluded ? {} : variables;
  const overwritten = version === '5.04.05' ? withOverwrites(line, given, text.variableUses) : line;
  const result = withVariables(overwritten, given, text.variableUses, version);
  if (version === '5.04.05') checkBareHostMarker(result, reading.report);
  return countExpansion(result, reading);
}

/** BenchLens puts variables into its own comments, in every version of Vdbench. */
function readDirective(line: ProfileLine, reading: ReadState): ProfileLine {
  const { text, environment } = reading;
  keepDirective(line, text);
  return countExpansion(
    withDirectiveVariables(line, environment.variables, text.variableUses),
    reading,
  );
}

function countExpansion(line: ProfileLine, reading: ReadState): ProfileLine {
  const { text } = reading;
  reading.expandedLength += line.text.length;
  if (reading.expandedLength > LIMITS.expandedLength || text.variableUses.length > MAX_USES) {
    const message = `BenchLens handles at most ${grouped(MAX_USES)} uses of variables, and 8 MiB of text from them.`;
    throw new LimitExceeded(wholeLine(line), message);
  }
  return line;
}

/** 5.04.05 takes a host marker directly after `=` for a variable without a value. */
function checkBareHostMarker(line: ProfileLine, report: Reporter): void {
  const at = line.text.search(/(?<==)[$!]host/);
  if (at < 0) return;
  const span = partOfLine(line, at, at + '$host'.length);
  const message = "A host marker directly after '=' needs Vdbench 5.04.06, or double quotes.";
  report.add('too-new', span, message);
}

function keep(line: ProfileLine, lines: ProfileLine[]): void {
  if (lines.length === VDBENCH_LIMITS.lines) {
    const max = grouped(VDBENCH_LIMITS.lines);
    const message = `Vdbench reads at most ${max} lines, not counting comments and empty lines.`;
    throw new LimitExceeded(wholeLine(line), message);
  }
  lines.push(line);
}

function readInclude(line: ProfileLine, isNested: boolean, reading: ReadState): void {
  if (isNested) {
    refuseInclude(
      line,
      'An included file cannot include another file. Move this line to the main profile.',
      reading,
    );
    return;
  }
  const { root, text } = reading;
  const include = findInclude(line, reading);
  if (include.file?.path === root.path) {
    refuseInclude(line, 'A file cannot include itself. Remove this line.', reading);
    return;
  }
  text.includes.push(include);
  reading.includedLength += (include.file?.text.length ?? 0) + 4096;
  if (reading.includedLength > MAX_INCLUDED_LENGTH) {
    const message = 'BenchLens reads at most 16 MiB, or 4,096 files, through include lines.';
    throw new LimitExceeded(wholeLine(line), message);
  }
  if (include.file) readFile(include.file, reading);
}

function refuseInclude(line: ProfileLine, message: string, { text, report }: ReadState): void {
  report.add('bad-include', wholeLine(line), message);
  text.includes.push({ span: wholeLine(line), file: undefined });
}

function keepDirective(line: ProfileLine, text: ProfileLines): void {
  if (text.directives.push(line) > LIMITS.directives) {
    const message = `BenchLens reads at most ${grouped(LIMITS.directives)} directives in comments.`;
    throw new LimitExceeded(wholeLine(line), message);
  }
}

function readComment(line: ProfileLine, { text, report }: ReadState): void {
  if (line.text.includes('benchlens-') || line.text.includes('*pdm')) keepDirective(line, text);
  if (/^\s*\/[\w.-]+([/,)]\S*)?\s*$/.test(line.text)) {
    const message =
      'This looks like a path, but Vdbench treats a line that begins with / as a comment. If it is a path, join it to the line above.';
    report.add('path-as-comment', wholeLine(line), message);
  }
}

function readEnd(line: ProfileLine, { text, report }: ReadState): void {
  text.ends.push(wholeLine(line));
  if (/^eof(\s|$)/.test(trimmed(line.text))) return;
  const indent = indentOf(line.text);
  const fix = replacement('Make the line a comment', partOfLine(line, indent, indent), '# ');
  const message = "A line that begins with 'eof' ends the file, so nothing after it is read.";
  report.add('accidental-eof', wholeLine(line), message, { fix });
}

/** Finds an included file as Vdbench does when it is started in the profile's folder. */
function findInclude(line: ProfileLine, { root, environment, report }: ReadState): Include {
  const { files, version } = environment;
  const start = line.text.indexOf('=') + 1;
  const end = Math.max(start, trimmedLength(line.text));
  const name = line.text.slice(start, end);
  const span = partOfLine(line, name === '' ? start - 'include='.length : start, end);
  const failed = { span, file: undefined };
  // A variable without a value has its own finding.
  if (/^[$!]/.test(name)) return failed;
  if (name.includes(UNDECODED)) {
    reportUndecoded(span, report);
    return failed;
  }
  if (name.length > MAX_PATH_LENGTH) {
    report.add('bad-include', span, 'This path is too long.');
    return failed;
  }
  if (name === '' || /=./.test(name)) {
    report.add('bad-include', span, "include= takes one path, which cannot contain an '='.");
    return failed;
  }

  const folder = dirname(root.path);
  const beside = resolvePath(folder, name);
  const looksAbove = version === LATEST_VERSION && !/[\\/]/.test(name);
  const tried = looksAbove ? [resolvePath(folder, '..', name), beside] : [beside];
  const path = tried.find((candidate) => files.exists(candidate)) ?? beside;
  const file = files.read(path);
  if (isUnreadable(file)) {
    const bare = name
      .replace(/\s[#*/].*$/, '')
      .trimEnd()
      .replace(/^"(.*)"$/, '$1');
    const advice =
      ' Vdbench reads the whole rest of the line as the path, including any quotes or comment.';
    const message = `The file '${shortened(name)}' ${file.reason}.${bare === name ? '' : advice}`;
    const isFixable = bare !== name && !line.origin;
    const fix = isFixable ? replacement(`Change to include=${bare}`, span, bare) : undefined;
    report.add('bad-include', span, message, { fix });
    return { span, tried, file: undefined };
  }
  if (path !== beside && files.exists(beside)) {
    const message = `Vdbench reads '${name}' from the parent folder, not from this file's folder. Put ./ before the name to use the file in this folder.`;
    const fix = replacement(`Change to include=./${name}`, startOf(span), './');
    report.add('shadowed-include', span, message, { fix });
  }
  return { span, tried, file };
}
