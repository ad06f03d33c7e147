// Completions for what lies outside the profile: variables, files and the codes of findings.
import { dirname, isAbsolute, resolve } from 'node:path';
import { touches, type Position } from '#common/span';
import {
  fullList,
  MAX_ENTRIES,
  filterByPrefix,
  type Suggestions,
  type Completion,
} from '#server/languages/shared/completion';
import { FINDINGS } from '#server/languages/vdbench/findings';
import type { Definition } from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { getSecrets } from '#server/languages/vdbench/secrets';
import { quotedName } from '../mentions';

/** Vdbench reads a meaning into these, even between quotes. */
const SPECIAL_CHARACTERS = /["$!()[^{}\p{Cc}]/u;

export function suggestVariables(profile: Profile, sign: string, position: Position): Suggestions {
  const details = new Map(
    Object.entries(getSecrets(profile).hideVariables(profile.environment.variables)),
  );
  for (const { name, span } of profile.text.variableUses) {
    const isOffered = /^\w+$/.test(name) && !touches(span, position);
    if (isOffered && !details.has(name)) details.set(name, 'no value yet');
  }
  if (!details.has('host')) details.set('host', 'repeats the line for each host');
  return fullList(
    [...details].map(([name, detail]) => ({ label: sign + name, kind: 'variable', detail })),
  );
}

interface PathPlace {
  /** The path up to the word at the cursor. It starts at the profile's own folder. */
  readonly folder: string;
  readonly typed: string;
  readonly isQuoted?: boolean;
}

export function suggestIncludes(profile: Profile, place: PathPlace): Suggestions {
  const { names, isPartial } = listFolder(profile, place);
  return { entries: names.map(pathEntry), isPartial };
}

/** For a lun or an anchor: a new name first, since what exists may hold data. Never a device. */
export function suggestStoragePaths(
  profile: Profile,
  owner: Definition,
  place: PathPlace,
): Suggestions {
  if (/^\/+dev\/(?!shm\/)/.test(place.folder)) return fullList([]);
  const isAnchor = owner.section === 'fsd';
  const { names, isPartial } = listFolder(profile, place);
  const existing = names
    .filter((name) => (!isAnchor || name.endsWith('/')) && !SPECIAL_CHARACTERS.test(name))
    .map((name): Completion => {
      const [, stem = '', slash = ''] = /^(.*?)(\/?)$/.exec(name) ?? [];
      return {
        ...pathEntry(name),
        text: (place.isQuoted ? stem : quotedName(stem, 'alone')) + slash,
      };
    });
  const label = findNewName(profile, owner, place.folder);
  const kind = isAnchor ? 'folder' : 'file';
  return { entries: [{ label, kind, detail: `a new ${kind}` }, ...existing], isPartial };
}

function findNewName({ root, environment }: Profile, owner: Definition, folder: string): string {
  const stem = /^[a-z_][\w.-]*$/i.test(owner.name) ? owner.name : 'scratch';
  const ending = owner.section === 'fsd' ? 'tree' : 'dat';
  for (let number = 1; ; number++) {
    const name = `${stem}${number > 1 ? `_${number}` : ''}.${ending}`;
    if (!environment.files.exists(resolve(dirname(root.path), folder, name))) return name;
  }
}

function listFolder(
  { root, environment }: Profile,
  { folder, typed }: PathPlace,
): { names: readonly string[]; isPartial: boolean } {
  // An untitled profile has no folder to start from.
  if (!isAbsolute(root.path) && !isAbsolute(folder)) return { names: [], isPartial: false };
  const path = resolve(dirname(root.path), folder);
  const names = environment.files
    .list(path)
    .filter((name) => !name.startsWith('.') && resolve(path, name) !== root.path);
  const shown = filterByPrefix(names, typed, (name) => name).slice(0, MAX_ENTRIES);
  return { names: shown, isPartial: names.length > MAX_ENTRIES };
}

export function suggestCodes(): Suggestions {
  const findings = Object.entries(FINDINGS);
  return fullList(
    findings.map(([label, kind]) => ({ label, kind: 'value', doc: kind.explanation })),
  );
}

function pathEntry(label: string): Completion {
  return label.endsWith('/') ? { label, kind: 'folder', continues: true } : { label, kind: 'file' };
}
