// Completions for what lies outside the profile: variables, files and the codes of findings.
import {
  all,
  MOST_ENTRIES,
  narrowed,
  type Choices,
  type Completion,
} from '../../../common/completion';
import { dirname, isAbsolute, resolve } from 'node:path';
import { touches, type Position } from '../../../common/span';
import { FINDINGS } from '../../findings';
import type { Profile } from '../../model/profile';
import { secretsOf } from '../../secrets';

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

/** The files and folders in `folder`, which starts at the profile's own. */
export function pathChoices(profile: Profile, folder: string, typed: string): Choices {
  const { root, surroundings } = profile;
  // An untitled profile has no folder to start from.
  if (!isAbsolute(root.path) && !isAbsolute(folder)) return all([]);
  const path = resolve(dirname(root.path), folder);
  const names = surroundings.files
    .list(path)
    .filter((name) => !name.startsWith('.') && resolve(path, name) !== root.path);
  const shown = narrowed(names, typed, (name) => name).slice(0, MOST_ENTRIES);
  return { entries: shown.map(pathEntry), isPartial: names.length > MOST_ENTRIES };
}

export function codeChoices(): Choices {
  const findings = Object.entries(FINDINGS);
  return all(findings.map(([label, kind]) => ({ label, kind: 'value', doc: kind.explanation })));
}

function pathEntry(label: string): Completion {
  return label.endsWith('/') ? { label, kind: 'folder', continues: true } : { label, kind: 'file' };
}
