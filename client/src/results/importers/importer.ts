import type { RunRecord } from '../record';

/** What a tool's output says of its run. */
export type Imported = Pick<
  RunRecord,
  'status' | 'engine' | 'engineVersion' | 'language' | 'problems' | 'points'
>;

/** One format. It sees each line once, so a file of any size can be read. */
export interface Importer {
  readonly title: string;
  reader(): {
    take(line: string): void;
    /** Absent where the text is not of this format. */
    finish(): Imported | undefined;
  };
}
