// Finds what stands at a place in a profile's files.
import { touches, type Position } from '#common/span';
import { sourceLines } from '#server/languages/shared/analysis';
import { itemSpan, itemsOf, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';

export interface CursorContext {
  /** The definition that the position is in, or that an item written there would join. */
  readonly definition: Definition;
  readonly item: Item | undefined;
  readonly previous: Definition;
  readonly next: Definition | undefined;
}

export function locateCursor(profile: Profile, position: Position): CursorContext {
  const isAhead = createIsAhead(profile, position);
  let previous = profile.general;
  let definition = profile.general;
  let next: Definition | undefined;
  for (const candidate of profile.definitions) {
    if (candidate.head && isAhead(candidate.head)) {
      next = candidate;
      break;
    }
    // Host markers make several definitions of one line, and only the first is used.
    if (isSamePlace(candidate.head, definition.head)) continue;
    previous = definition;
    definition = candidate;
  }
  const item = itemsOf(definition).find((other) => touches(itemSpan(other), position));
  return { definition, item, previous, next };
}

/** Visits every item that begins in a file, the naming ones included. */
export function forEachItem(
  { general, definitions }: Profile,
  file: string,
  visit: (item: Item, definition: Definition) => void,
): void {
  for (const definition of [general, ...definitions]) {
    for (const item of itemsOf(definition)) {
      if (item.statement.lines[0].file === file) visit(item, definition);
    }
  }
}

/** A quick test that needs no span: whether an item's statement reaches into these lines. */
export function isNear({ statement }: Item, line: number, endLine: number): boolean {
  const { lines } = statement;
  return lines[0].number <= endLine && (lines.at(-1) ?? lines[0]).number >= line;
}

/** The lines of a file as the user wrote them. */
export function linesOf({ text }: Profile, file: string): readonly string[] {
  const source = text.sources.find(({ path }) => path === file);
  return source ? sourceLines(source) : [];
}

/** The number of a file's `eof` line, after which nothing is read. */
export function endLineOf({ text }: Profile, file: string): number | undefined {
  return text.ends.find((span) => span.file === file)?.line;
}

/** Tells whether Vdbench reads an item after the position, with includes in their places. */
function createIsAhead({ text }: Profile, position: Position): (item: Item) => boolean {
  const includeLines = new Map<string | undefined, number>();
  for (const { file, span } of text.includes.toReversed()) includeLines.set(file?.path, span.line);
  const lineInRoot = includeLines.get(position.file) ?? position.line;

  return (item) => {
    const { file, number } = item.statement.lines[0];
    if (file !== position.file) return (includeLines.get(file) ?? number) > lineInRoot;
    if (!isNear(item, position.line, position.line)) return number > position.line;
    const { line, column } = itemSpan(item);
    return line > position.line || (line === position.line && column > position.column);
  };
}

function isSamePlace(a: Item | undefined, b: Item | undefined): boolean {
  if (!a || !b) return false;
  const [lineOfA] = a.statement.lines;
  const [lineOfB] = b.statement.lines;
  if (lineOfA.number !== lineOfB.number || lineOfA.file !== lineOfB.file) return false;
  return touches(itemSpan(a), itemSpan(b));
}
