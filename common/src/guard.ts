// What a run's guard is given. The client writes it, and guard.sh or the built-in engine reads it.
import type { Span } from './span';

/** What the guard of a run holds on one machine. */
export interface Guard {
  readonly paths: readonly GuardedPath[];
  /** The real paths that are stamped when the run ends. */
  readonly stamped: readonly string[];
  /** For a part of a run on many hosts, which may share files: the id of the whole run. */
  readonly sharedAs?: string | undefined;
}

export interface GuardedPath {
  /** For a lun, also the name of the link in the run's folder by which an engine opens it. */
  readonly name: string;
  /**
   * A `side` path, such as a journal, is one that the engine creates or replaces by itself. A `named`
   * file is one that it opens by its name, and may delete and make anew where a point says so.
   */
  readonly kind: 'file' | 'block' | 'character' | 'anchor' | 'side' | 'named';
  readonly path: string;
  /** The names by which the engine opens it, where it does not use the link. */
  readonly spellings?: readonly string[] | undefined;
  /** A file's or a tree's stamp, or a device's generation. Empty for what is still to be made. */
  readonly expected: string;
  readonly traits: readonly Trait[];
  /** The same for paths that share their data: a disk and its partitions, or two names of a file. */
  readonly medium?: string | undefined;
  readonly span?: Span | undefined;
}

/**
 * `claimed`: nothing else may have the device exclusively. `holdable`: the target has a program that
 * can keep it so. `formatted`: a format deletes the tree. `local`: it is on no network file system.
 * `large`: between points, the search of the tree for changed files has a time limit.
 * `overlay`: it is on an overlay file system.
 */
export type Trait =
  'written' | 'claimed' | 'holdable' | 'buffered' | 'formatted' | 'local' | 'large' | 'overlay';
