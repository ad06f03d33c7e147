// Completions for what lies outside the profile: variables, files and the codes of findings.
import {
  all,
  MOST_ENTRIES,
  narrowed,
  type Choices,
  type Completion,
} from '#server/languages/shared/completion';
import { dirname, isAbsolute, resolve } from 'node:path';
import { touches, type Position } from '#common/span';
import { FINDINGS } from '#server/languages/vdbench/findings';
import type { Definition } from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { secretsOf } from '#server/languages/vdbench/secrets';
import { quotedName } from '../names';

/** Vdbench reads a meaning into these, even between quotes. */
const UNSPELLABLE = /["$!()[^{}\p{Cc}]/u;

export function variableChoices(profile: Profile, sign: string, position: Position): Choices {
  const details = new Map(
    Object.entries(secretsOf(profile).hideVariables(profile.surroundings.variables)),
  );
  for (const { name, span } of profile.text.variableUses) {
    const isOffered = /^\w+$/.test(name) && !touches(span, position);
    if (isOffered && !details.has(name)) details.set(name, 'no value yet');
  }
  if (!details.has('host')) details.set('host', 'repeats the line for each host');
  return all(
    [...details].map(([name, detail]) => ({ label: sign + name, kind: 'variable', detail })),
  );
}

interface PathPlace {
  /** The path up to the word at the cursor. It starts at the profile's own folder. */
  readonly folder: string;
  readonly typed: string;
  readonly isQuoted?: boolean;
}

export function includeChoices(profile: Profile, folder: string, typed: string): Choices {
  const { names, isPartial } = listFolder(profile, { folder, typed });
  return { entries: names.map(pathEntry), isPartial };
}

/** For a lun or an anchor: a new name first, since what exists may hold data. Never a device. */
export function storageChoices(profile: Profile, owner: Definition, place: PathPlace): Choices {
  if (/^\/+dev\/(?!shm\/)/.test(place.folder)) return all([]);
  const isAnchor = owner.section === 'fsd';
  const { names, isPartial } = listFolder(profile, place);
  const existing = names
    .filter((name) => (!isAnchor || name.endsWith('/')) && !UNSPELLABLE.test(name))
    .map((name): Completion => {
      const [, stem = '', slash = ''] = /^(.*?)(\/?)$/.exec(name) ?? [];
      return {
        ...pathEntry(name),
        text: (place.isQuoted ? stem : quotedName(stem, 'alone')) + slash,
      };
    });
  const label = findNewName(profile, owner, place.folder);
  const [kind, detail] = isAnchor
    ? (['folder', 'a new folder'] as const)
    : (['file', 'a new file'] as const);
  return { entries: [{ label, kind, detail }, ...existing], isPartial };
}

function findNewName({ root, surroundings }: Profile, owner: Definition, folder: string): string {
  const stem = /^[a-z_][\w.-]*$/i.test(owner.name) ? owner.name : 'scratch';
  const ending = owner.section === 'fsd' ? 'tree' : 'dat';
  for (let number = 1; ; number++) {
    const name = `${stem}${number > 1 ? `_${number}` : ''}.${ending}`;
    if (!surroundings.files.exists(resolve(dirname(root.path), folder, name))) return name;
  }
}

function listFolder(
  { root, surroundings }: Profile,
  { folder, typed }: PathPlace,
): { names: readonly string[]; isPartial: boolean } {
  // An untitled profile has no folder to start from.
  if (!isAbsolute(root.path) && !isAbsolute(folder)) return { names: [], isPartial: false };
  const path = resolve(dirname(root.path), folder);
  const names = surroundings.files
    .list(path)
    .filter((name) => !name.startsWith('.') && resolve(path, name) !== root.path);
  const shown = narrowed(names, typed, (name) => name).slice(0, MOST_ENTRIES);
  return { names: shown, isPartial: names.length > MOST_ENTRIES };
}

export function codeChoices(): Choices {
  const findings = Object.entries(FINDINGS);
  return all(findings.map(([label, kind]) => ({ label, kind: 'value', doc: kind.explanation })));
}

function pathEntry(label: string): Completion {
  return label.endsWith('/') ? { label, kind: 'folder', continues: true } : { label, kind: 'file' };
}
