import type { Plan } from '../../../../server/src/plan';
import type { RunRecord } from '../record';

/** A file, or pasted text. It can be read any number of times, and is of any size. */
export interface Source {
  /** A path, or a name for text that was pasted. */
  readonly name: string;
  readonly time: Date;
  /** Its first 64 KiB, decoded, with `\n` for each line break. */
  readonly head: string;
  /** Decoded, without line breaks. */
  lines(): AsyncIterable<string>;
}

/** What a tool's output says of its run. */
export interface Imported
  extends
    Pick<RunRecord, 'status' | 'engine' | 'engineVersion' | 'language' | 'problems' | 'points'>,
    Partial<Pick<RunRecord, 'startedAt' | 'finishedAt' | 'environment' | 'variables'>>,
    Partial<Pick<RunRecord, 'plannedPoints' | 'warnings' | 'approximations'>> {
  /** What it was read from. No later importer is offered these. */
  readonly sources: readonly Source[];
  /** Equal for two readings of one run. Without it, the text of the first source tells. */
  readonly identity?: string | undefined;
  /** The file or folder that it is named after, if not the first source. */
  readonly from?: string | undefined;
  /** What is copied into the record's folder, by its path there. It must hold no secret. */
  readonly kept?: Readonly<Record<string, Source | string>>;
}

export interface Tools {
  /** Plans the text of a Vdbench profile, which names no other file. Absent if it cannot run. */
  readonly plan: (text: string) => Promise<Plan | undefined>;
}

/** One format. */
export interface Importer {
  readonly title: string;
  /**
   * Picks its own from a lone source or from the files of one folder, and gives a result for each
   * run. It throws `Unreadable` for a source that is of its format but of no use.
   */
  read(sources: readonly Source[], tools: Tools): Promise<Imported[]>;
}

/** The source was read, but gives no result. */
export class Unreadable extends Error {}
