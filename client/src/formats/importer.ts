// The contract between the readers of each format and the code that imports files.
import type { Plan, Settings } from '#common/plan';
import type { Metrics, Point, Problem, RunRecord } from '#common/record';
import type { Benchmark } from '#common/record/benchmark';
import { bareParameters, barePoint } from '#common/record/point';

export const LONGEST_LINE = 4096;

/** A file, or pasted text. It can be read any number of times, and is of any size. */
export interface TextSource {
  /** A path, or a name for text that was pasted. */
  readonly name: string;
  /** Its first 64 KiB, decoded, with `\n` for each line break, and no logger's prefix or colours. */
  readonly head: string;
  /** A text that lacks a final line break may have been cut inside its last figure. */
  readonly endsInBreak: boolean;
  /** Like the head, without line breaks, and each cut to `longest` or `LONGEST_LINE` characters. */
  lines(longest?: number): AsyncIterable<string>;
  /** Decoded, in pieces of any length. For a search that needs no lines, this is much faster. */
  chunks(): AsyncIterable<string>;
  /** Of its text, whatever its line breaks and its Unicode encoding. */
  digest(): Promise<string>;
}

/** One run, as read from a tool's output. */
export interface ImportedRun
  extends
    Pick<RunRecord, 'status' | 'engine' | 'engineVersion' | 'language' | 'problems' | 'points'>,
    Partial<Pick<RunRecord, 'startedAt' | 'finishedAt' | 'environment' | 'variables'>>,
    Partial<Pick<RunRecord, 'plannedPoints' | 'warnings' | 'approximations'>> {
  /** `startedAt` is only known to lie in this month. */
  readonly datePrecision?: 'month';
  /** What it was read from. No later importer is offered these. */
  readonly sources: readonly TextSource[];
  /** Equal for two imports of one run. The default is the text of the first source. */
  readonly identity?: string | undefined;
  /** The file or folder that it is named after, if not the first source. */
  readonly from?: string | undefined;
  /** What is copied into the record's folder, by its path there, less any secret in it. */
  readonly kept?: Readonly<Record<string, TextSource | string>>;
}

/** A source that is of an importer's format, but of no use. */
export interface Rejection {
  readonly source: TextSource;
  /** What follows the source's name in a message: "is cut short: …". */
  readonly reason: string;
  /** It normally lies beside a result, so it is not reported in a folder that has one. */
  readonly isCompanion?: boolean;
  /** No later importer is offered it. */
  readonly isFinal?: boolean;
}

export type ImportResult = ImportedRun | Rejection;

export type ParsedRun = Omit<ImportedRun, 'sources'>;

export interface ImportTools {
  /** Plans the text of a Vdbench profile, which names no other file. Absent if it cannot run. */
  readonly plan: (text: string) => Promise<Plan | undefined>;
}

/** One format. */
export interface Importer {
  readonly title: string;
  /** Picks its own from the files of one folder, and gives a result for each run. */
  read(sources: readonly TextSource[], tools: ImportTools): Promise<ImportResult[]>;
}

/** For a format whose files stand alone. `read` gives a reason where a file is of no use. */
export async function readEach(
  sources: readonly TextSource[],
  read: (source: TextSource) => Promise<ParsedRun[] | string>,
): Promise<ImportResult[]> {
  const results: ImportResult[] = [];
  for (const source of sources) {
    const runs = await read(source);
    if (typeof runs === 'string') results.push({ source, reason: runs });
    else for (const run of runs) results.push({ ...run, sources: [source] });
  }
  return results;
}

/** `unfinished` is the message for a run that shows neither an error nor its end. */
export function decideStatus(
  errors: readonly Problem[],
  unfinished: string | false | undefined,
): Pick<ImportedRun, 'status' | 'problems'> {
  if (errors.length > 0) return { status: 'failed', problems: errors };
  if (!unfinished) return { status: 'completed', problems: [] };
  return { status: 'interrupted', problems: [{ code: 'interrupted', message: unfinished }] };
}

/** The whole text with `\n` for each line break, unless it has more characters than `most`. */
export async function readWholeText(source: TextSource, most: number): Promise<string | undefined> {
  let text = '';
  for await (const line of source.lines(most)) {
    text += `${line}\n`;
    if (text.length > most) return undefined;
  }
  return text;
}

/** A point of a benchmark that has no profile. `settings` is what decides what it measures. */
export function benchmarkPoint(
  name: string,
  settings: Settings,
  { metrics, benchmark }: { metrics: Metrics; benchmark: Benchmark },
): Point {
  return { ...barePoint(name, bareParameters(settings)), metrics, benchmark };
}
