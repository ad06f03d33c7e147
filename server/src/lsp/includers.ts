import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { isUnreadable, splitLines, type Files, type SourceFile } from '#common/source';
import { touches } from '#common/span';
import { disk } from '#common/files/disk';
import { resolveLinks, searchForIncluders } from '../files/search';
import { hasVdbenchName, looksLikeProfile, type Profile } from '../languages/vdbench';
import {
  couldNameFile,
  hasOnlyParameters,
  listIncludeLines,
  locateRefusal,
  refuseVariable,
  shownPath,
} from '../languages/vdbench/features';
import type { VariableUse } from '../languages/vdbench/syntax/variables';
import { analyse } from './vdbenchLanguage';
import type { Workspace } from './workspace';

/** All profiles of one request are in memory together, each with the files that it includes. */
const MOST_TEXT_MIB = 8;

export interface Search {
  readonly workspace: Workspace;
  readonly workspaceFolders: readonly string[];
  /** The file with the cursor. */
  readonly viewed: string;
  readonly pause: () => Promise<void>;
}

/**
 * The profiles that read some files, open or not, for one request. Nothing is remembered between
 * requests, so no change on the disk is missed, and typing has no index to keep up to date.
 */
export class Includers {
  readonly profiles: Profile[] = [];
  /** Why there may be more of them, each as whole sentences with the next step. */
  readonly problems: string[] = [];
  readonly #search: Search;
  readonly #open: ReadonlyMap<string, SourceFile>;
  /** The name that each file goes by, by its real path, so that it is edited only once. */
  readonly #names = new Map<string, string>();
  /** The files with an include line that are not among the profiles yet, by `identify`. */
  readonly #candidates = new Map<string, SourceFile>();
  readonly #taken = new Map<string, SourceFile>();
  readonly #searched = new Set<string>();
  #textLength = 0;
  readonly #files: Files = {
    ...disk,
    exists: (path) => this.#open.has(path) || disk.exists(path),
    read: (path) => this.read(path),
  };

  constructor(search: Search) {
    this.#search = search;
    const open = search.workspace.listOpenProfiles(search.viewed);
    this.#open = new Map(open.map((file) => [file.path, file]));
    for (const path of [search.viewed, ...this.#open.keys()]) this.#nameOf(path);
    this.#addCandidates(open);
  }

  /** As the user sees the file, and under the one name that it goes by. */
  read(path: string): ReturnType<Files['read']> {
    const name = this.#nameOf(path);
    return this.#open.get(name) ?? disk.read(name);
  }

  isOpen(path: string): boolean {
    return this.#open.has(path);
  }

  /** The search lets other messages in, and one of them may have been an edit. */
  hasOpenFileChanged(): boolean {
    const { workspace, viewed } = this.#search;
    return workspace.listOpenProfiles(viewed).some(({ path, text }) => {
      const before = this.#open.get(path) ?? disk.read(path);
      return isUnreadable(before) || before.text !== text;
    });
  }

  /** Adds a file as a profile of its own. */
  async addRoot(path: string): Promise<Profile | undefined> {
    const file = this.#open.get(path) ?? disk.read(path);
    if (isUnreadable(file) || this.#taken.has(identify(path))) return undefined;
    const { profile, problem } = await this.#analyse(file);
    this.#take(file, profile, problem);
    return profile;
  }

  /** An included file can be a whole profile too. */
  async addIfRunsAlone(path: string): Promise<void> {
    const file = this.read(path);
    if (isUnreadable(file) || this.#taken.has(identify(path))) return;
    const { profile, problem } = await this.#analyse(file);
    if (profile && canRunAlone(profile)) this.#take(file, profile, problem);
  }

  /** Adds the profiles that include any of these files. */
  async addIncludersOf(paths: readonly string[]): Promise<void> {
    const targets = paths.filter((path) => this.#canBeIncluded(path));
    if (targets.length === 0) return;
    await this.#searchAround(targets);
    const real = new Set(targets.map(resolveLinks));
    for (const file of this.#candidates.values()) {
      if (this.#textLength > MOST_TEXT_MIB * 2 ** 20) return;
      await this.#search.pause();
      const lines = listIncludeLines(file.text);
      const namesTarget = lines.some((line) =>
        listPlaces(line, file.path).some((place) => real.has(place)),
      );
      if (namesTarget || lines.some((line) => /[$!]/.test(line))) {
        await this.#consider(file, targets, namesTarget);
      }
    }
  }

  /** A link to this file, in a folder where its include lines lead to other files. */
  findLinkTo(path: string): string | undefined {
    const [own, end] = [identify(path), `\0${resolveLinks(path)}`];
    const other = [...this.#candidates, ...this.#taken].find(
      ([identity]) => identity !== own && identity.endsWith(end),
    );
    return other?.[1].path;
  }

  async #consider(
    file: SourceFile,
    targets: readonly string[],
    namesTarget: boolean,
  ): Promise<void> {
    const isRecognised =
      this.isOpen(file.path) || hasVdbenchName(file.path) || looksLikeProfile(file.text);
    if (!isRecognised && !hasOnlyParameters(file.text)) return;
    const { profile, problem } = await this.#analyse(file);
    if (!profile)
      return isRecognised || namesTarget ? this.#take(file, profile, problem) : undefined;
    if (profile.text.sources.slice(1).some(({ path }) => targets.includes(path))) {
      return this.#take(file, profile, problem);
    }
    // Other programs' settings have include lines too, and no definitions.
    if (!isRecognised && profile.definitions.length === 0) return;
    const open = findOpenInclude(profile, targets);
    if (open)
      this.problems.push(locateRefusal(refuseVariable(open), profile, this.#search.viewed).refusal);
  }

  async #analyse(
    file: SourceFile,
  ): Promise<{ profile?: Profile | undefined; problem?: string | undefined }> {
    const { workspace, viewed } = this.#search;
    const context = await workspace.readContext(file.path);
    const analysis = workspace.analyseSource(analyse, file, context, { files: this.#files });
    const { profile } = analysis;
    const reason = profile
      ? context.configured.problem
      : analysis.findingsIn(file.path, [])[0]?.message;
    if (profile && reason === undefined) return { profile };
    const sentence = (reason ?? '').replace(/\.?$/, '.');
    const problem = `${shownPath(file.path, viewed)} cannot be analysed. ${sentence} Correct that first.`;
    return { profile, problem };
  }

  #take(file: SourceFile, profile: Profile | undefined, problem: string | undefined): void {
    const identity = identify(file.path);
    this.#taken.set(identity, file);
    this.#candidates.delete(identity);
    if (problem !== undefined) this.problems.push(problem);
    if (!profile) return;
    this.profiles.push(profile);
    for (const { text } of profile.text.sources) this.#textLength += text.length;
    if (this.#textLength <= MOST_TEXT_MIB * 2 ** 20 || this.profiles.length === 1) return;
    this.problems.push(
      `With ${shownPath(file.path, this.#search.viewed)}, the profiles that share these files exceed the limit of ${MOST_TEXT_MIB} MiB of text. Change the names by hand.`,
    );
  }

  /** Includes do not nest, so a file that has one is included by no profile that can run. */
  #canBeIncluded(path: string): boolean {
    const file = this.read(path);
    if (!isAbsolute(path) || isUnreadable(file)) return false;
    return !this.profiles.some(({ root, text }) => root.path === path && text.includes.length > 0);
  }

  /** A file outside the workspace may have includers beside it, and beside those that are known. */
  async #searchAround(targets: readonly string[]): Promise<void> {
    const { workspaceFolders, pause } = this.#search;
    const known = [...targets, ...this.profiles.map(({ root }) => root.path)].filter(isAbsolute);
    const folders = known.map((path) => dirname(path));
    const scope = { trees: workspaceFolders, folders, seen: this.#searched };
    const { files, problems } = await searchForIncluders(scope, pause);
    this.problems.push(...problems);
    const open = new Set([...this.#open.keys()].map(identify));
    const isClosed = ({ path }: SourceFile): boolean => !open.has(identify(path));
    // Of two names for a file in one folder, the one that is no link is edited.
    const isLink = ({ path }: SourceFile): number =>
      Number(basename(resolveLinks(path)) !== basename(path));
    this.#addCandidates(files.filter(isClosed).toSorted((a, b) => isLink(a) - isLink(b)));
  }

  #addCandidates(files: readonly SourceFile[]): void {
    for (const file of files) {
      const identity = identify(file.path);
      if (this.#taken.has(identity) || this.#candidates.has(identity)) continue;
      if (listIncludeLines(file.text).length > 0) this.#candidates.set(identity, file);
    }
  }

  #nameOf(path: string): string {
    const real = resolveLinks(path);
    const name = this.#names.get(real) ?? path;
    this.#names.set(real, name);
    return name;
  }
}

export function canRunAlone({ catalogs: { rd, sd, fsd } }: Profile): boolean {
  return rd.members.length > 0 && sd.members.length + fsd.members.length > 0;
}

/** A profile is its file and its folder, since its includes start there. */
function identify(path: string): string {
  return `${resolveLinks(dirname(path))}\0${resolveLinks(path)}`;
}

/** The real paths at which any version of Vdbench looks for the file of an include line. */
function listPlaces(line: string, profilePath: string): string[] {
  const name = line.slice('include='.length);
  const folder = dirname(profilePath);
  return [resolve(folder, name), resolve(folder, '..', name)].map(resolveLinks);
}

/** A variable without a value in an include's path, which could make it any of these files. */
function findOpenInclude({ text }: Profile, targets: readonly string[]): VariableUse | undefined {
  return text.variableUses.find(({ span, value }) => {
    const include = value === undefined && text.includes.find((entry) => touches(entry.span, span));
    if (!include || include.file) return false;
    const source = text.sources.find(({ path }) => path === span.file)?.text ?? '';
    const path = splitLines(source)[span.line - 1]?.trim().slice('include='.length) ?? '';
    return targets.some((target) => couldNameFile(path, basename(target)));
  });
}
