import { basename, dirname, isAbsolute } from 'node:path';
import { detectByName, detectByText } from '#common/languages';
import { isUnreadable, type Files, type SourceFile } from '#common/source';
import { disk } from '#common/files/disk';
import { resolveLinks, searchForIncluders } from '../files/search';
import type { ServerAdapter, RenameSupport } from '../languages/shared/adapter';
import { displayPath, type Analysis } from '../languages/shared/analysis';
import { listVisibleFindings } from '../languages/shared/suppression';
import type { Workspace } from './workspace';

/** All profiles of one request are in memory together, each with the files that it includes. */
const MAX_TEXT_MIB = 8;

/** An analysis that has a model. */
type ParsedProfile = Analysis & { readonly model: object };

interface IncluderSearch {
  readonly workspace: Workspace;
  readonly language: ServerAdapter;
  readonly renaming: RenameSupport;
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
  readonly profiles: ParsedProfile[] = [];
  /** Why there may be more of them, each as whole sentences with the next step. */
  readonly problems: string[] = [];
  readonly #search: IncluderSearch;
  readonly #open: ReadonlyMap<string, SourceFile>;
  /** One name for each real path, so that a file with several links is edited only once. */
  readonly #names = new Map<string, string>();
  /** The files with an include line that are not among the profiles yet, by `identify`. */
  readonly #candidates = new Map<string, SourceFile>();
  readonly #accepted = new Map<string, SourceFile>();
  readonly #searched = new Set<string>();
  #textLength = 0;
  readonly #files: Files = {
    ...disk,
    exists: (path) => this.#open.has(path) || disk.exists(path),
    read: (path) => this.read(path),
  };

  constructor(search: IncluderSearch) {
    this.#search = search;
    const open = search.workspace.listOpenFiles(search.language.name, search.viewed);
    this.#open = new Map(open.map((file) => [file.path, file]));
    for (const path of [search.viewed, ...this.#open.keys()]) this.#canonicalName(path);
    this.#addCandidates(open);
  }

  get models(): object[] {
    return this.profiles.map(({ model }) => model);
  }

  /** As the user sees the file, under its canonical name. */
  read(path: string): ReturnType<Files['read']> {
    const name = this.#canonicalName(path);
    return this.#open.get(name) ?? disk.read(name);
  }

  isOpen(path: string): boolean {
    return this.#open.has(path);
  }

  /** Other messages are handled during the search, and one of them may have been an edit. */
  hasOpenFileChanged(): boolean {
    const { workspace, language, viewed } = this.#search;
    return workspace.listOpenFiles(language.name, viewed).some(({ path, text }) => {
      const before = this.#open.get(path) ?? disk.read(path);
      return isUnreadable(before) || before.text !== text;
    });
  }

  /** Adds a file as a profile of its own. */
  async addRoot(path: string): Promise<ParsedProfile | undefined> {
    const file = this.#open.get(path) ?? disk.read(path);
    if (isUnreadable(file) || this.#accepted.has(identify(path))) return undefined;
    const { profile, problem } = await this.#analyse(file);
    this.#accept(file, profile, problem);
    return profile;
  }

  /** An included file can be a whole profile too. */
  async addIfRunsAlone(path: string): Promise<void> {
    const file = this.read(path);
    if (isUnreadable(file) || this.#accepted.has(identify(path))) return;
    const { profile, problem } = await this.#analyse(file);
    if (profile && this.#search.renaming.canRunAlone(profile.model))
      this.#accept(file, profile, problem);
  }

  /** Adds the profiles that include any of these files. */
  async addIncludersOf(paths: readonly string[]): Promise<void> {
    const targets = paths.filter((path) => this.#canBeIncluded(path));
    if (targets.length === 0) return;
    await this.#searchAround(targets);
    const real = new Set(targets.map(resolveLinks));
    for (const file of this.#candidates.values()) {
      if (this.#textLength > MAX_TEXT_MIB * 2 ** 20) return;
      await this.#search.pause();
      const included = this.#search.renaming.listIncludedPaths(file);
      const namesTarget = included.some((path) => path && real.has(resolveLinks(path)));
      if (namesTarget || included.includes(undefined))
        await this.#consider(file, targets, namesTarget);
    }
  }

  /** A link to this file, in a folder where its include lines lead to other files. */
  findLinkTo(path: string): string | undefined {
    const [own, end] = [identify(path), `\0${resolveLinks(path)}`];
    const other = [...this.#candidates, ...this.#accepted].find(
      ([identity]) => identity !== own && identity.endsWith(end),
    );
    return other?.[1].path;
  }

  async #consider(
    file: SourceFile,
    targets: readonly string[],
    namesTarget: boolean,
  ): Promise<void> {
    const { language, renaming, viewed } = this.#search;
    const isRecognised =
      this.isOpen(file.path) ||
      [detectByName(file.path), detectByText(file.text)].includes(language.name);
    if (!isRecognised && !renaming.hasOnlyParameters(file.text)) return;
    const { profile, problem } = await this.#analyse(file);
    if (!profile)
      return isRecognised || namesTarget ? this.#accept(file, profile, problem) : undefined;
    if (profile.sources.slice(1).some(({ path }) => targets.includes(path))) {
      return this.#accept(file, profile, problem);
    }
    // Other programs' settings have include lines too, and no definitions.
    if (!isRecognised && !renaming.hasDefinitions(profile.model)) return;
    const unresolved = renaming.findUnresolvedInclude(profile.model, targets, viewed);
    if (unresolved) this.problems.push(unresolved.refusal);
  }

  async #analyse(file: SourceFile): Promise<{ profile?: ParsedProfile; problem?: string }> {
    const { workspace, language, viewed } = this.#search;
    const context = await workspace.readContext(file.path);
    const analysis = workspace.analyseSource(language, file, context, this.#files);
    const { model } = analysis;
    const profile = model && { ...analysis, model };
    const reason = model
      ? context.configured.problem
      : listVisibleFindings(analysis, file.path)[0]?.message;
    if (profile && reason === undefined) return { profile };
    const sentence = (reason ?? '').replace(/\.?$/, '.');
    const problem = `${displayPath(file.path, viewed)} cannot be analysed. ${sentence} Correct that first.`;
    return { profile, problem };
  }

  #accept(file: SourceFile, profile: ParsedProfile | undefined, problem: string | undefined): void {
    const identity = identify(file.path);
    this.#accepted.set(identity, file);
    this.#candidates.delete(identity);
    if (problem !== undefined) this.problems.push(problem);
    if (!profile) return;
    this.profiles.push(profile);
    for (const { text } of profile.sources) this.#textLength += text.length;
    if (this.#textLength <= MAX_TEXT_MIB * 2 ** 20 || this.profiles.length === 1) return;
    this.problems.push(
      `With ${displayPath(file.path, this.#search.viewed)}, the profiles that share these files exceed the limit of ${MAX_TEXT_MIB} MiB of text. Change the names by hand.`,
    );
  }

  #canBeIncluded(path: string): boolean {
    const file = this.read(path);
    if (!isAbsolute(path) || isUnreadable(file)) return false;
    const { renaming } = this.#search;
    return this.profiles.every(
      ({ root, model }) => root.path !== path || renaming.canBeIncluded(model),
    );
  }

  /** A file outside the workspace may have includers beside it, and beside those that are known. */
  async #searchAround(targets: readonly string[]): Promise<void> {
    const { workspaceFolders, language, renaming, pause } = this.#search;
    const known = [...targets, ...this.profiles.map(({ root }) => root.path)].filter(isAbsolute);
    const folders = known.map((path) => dirname(path));
    const scope = { trees: workspaceFolders, folders, seen: this.#searched, language, renaming };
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
      if (this.#accepted.has(identity) || this.#candidates.has(identity)) continue;
      if (this.#search.renaming.listIncludedPaths(file).length > 0)
        this.#candidates.set(identity, file);
    }
  }

  #canonicalName(path: string): string {
    const real = resolveLinks(path);
    const name = this.#names.get(real) ?? path;
    this.#names.set(real, name);
    return name;
  }
}

/** A profile is its file and its folder, since its includes start there. */
function identify(path: string): string {
  return `${resolveLinks(dirname(path))}\0${resolveLinks(path)}`;
}
