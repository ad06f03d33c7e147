// The result of analysing a text in any language, and the steps that all languages share.
import { dirname, isAbsolute, relative } from 'node:path';
import type { Finding } from '#common/finding';
import { uniqueBy, memoize } from '#common/lists';
import type { Obstacle } from '#common/plan/plan';
import { isUnreadable, requireText, splitLines, type SourceFile } from '#common/source';
import { spanInLine, spanKey, type Span } from '#common/span';
import type { Fold } from './adapter';
import { LimitExceeded } from './findings';
import type { IgnoreComment } from './suppression';

export interface Analysis<Model = object> {
  readonly root: SourceFile;
  /** Absent where the file is unreadable or past a limit. */
  readonly model: Model | undefined;
  /** In the root and the files that it includes. None is switched off yet. */
  readonly findings: readonly Finding[];
  /** The root, then the files that are read as a part of its text. */
  readonly sources: readonly SourceFile[];
  readonly includes: readonly Include[];
  readonly ignoreComments: readonly IgnoreComment[];
}

/** A path that names another file to read. */
export interface Include {
  readonly span: Span;
  /** Absent where it could not be read. */
  readonly file: SourceFile | undefined;
  /** For a nested include: the path in the root that leads here. */
  readonly via?: Span;
  /** Further places that were looked at: a change to any of them can change the analysis. */
  readonly tried?: readonly string[];
}

/** A file that is binary, too large or past another limit gets that one finding and no model. */
export function analyseWithinLimits<Model>(
  root: SourceFile,
  analyse: () => Omit<Analysis<Model>, 'root'>,
): Analysis<Model> {
  const refuse = (code: string, span: Span, message: string): Analysis<Model> => {
    const findings: Finding[] = [{ code, severity: 'error', message, span, fixes: [] }];
    return { root, model: undefined, findings, sources: [], includes: [], ignoreComments: [] };
  };
  const file = requireText(root);
  if (isUnreadable(file)) {
    return refuse('unreadable-file', spanInLine(root.path, 1, 1, 1), `The file ${file.reason}.`);
  }
  try {
    return { root, ...analyse() };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return refuse(
      'limit-exceeded',
      error.span,
      `${error.message} The rest of the file is not checked.`,
    );
  }
}

/** Every error prevents a run, even if it is switched off, and so does what `blocksRun` picks. */
export function listObstacles(
  findings: readonly Finding[],
  blocksRun?: (finding: Finding) => boolean,
): Obstacle[] {
  return findings
    .filter((finding) => finding.severity === 'error' || blocksRun?.(finding))
    .map(({ code, message, span }) => ({ code, message, span }));
}

export function listLinks({ includes }: Analysis, file: string): { span: Span; path: string }[] {
  const links = includes.flatMap(({ span, file: included }) =>
    included && span.file === file ? [{ span, path: included.path }] : [],
  );
  // A file that is included twice has its own includes twice.
  return uniqueBy(links, ({ span }) => spanKey(span));
}

/** One fold for each block of consecutive comment lines, given by their numbers. */
export function foldComments(lines: readonly number[]): Fold[] {
  const folds: Fold[] = [];
  for (const line of lines) {
    const open = folds.at(-1)?.endLine === line - 1 ? folds.pop() : undefined;
    folds.push({ line: open?.line ?? line, endLine: line, isComment: true });
  }
  return folds;
}

/** The lines of a file as the user wrote them. */
export const sourceLines = memoize(({ text }: SourceFile): readonly string[] => splitLines(text));

/** Many files in a workspace have the same name, so messages give the path from the viewed one. */
export function displayPath(file: string, viewed: string): string {
  return isAbsolute(file) && isAbsolute(viewed) ? relative(dirname(viewed), file) : file;
}
