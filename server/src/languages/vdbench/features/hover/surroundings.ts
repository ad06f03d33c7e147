// Hovers on what Vdbench replaces before it reads a line: includes, variables and host markers.
import { spanInLine, touches, type Position, type Span } from '#common/span';
import { counted, listed } from '#common/words';
import type { Include } from '#server/languages/shared/analysis';
import { KINDS } from '#server/languages/vdbench/keywords/table';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { secretsOf } from '#server/languages/vdbench/secrets';
import { isComment } from '#server/languages/vdbench/syntax/lines';
import type { VariableUse } from '#server/languages/vdbench/syntax/variables';
import { endLineOf, linesOf } from '../cursor';
import { inert, strong } from './markdown';

export interface Substitution {
  readonly span: Span;
  readonly markdown: string;
}

const HOST_MARKERS = /[$!]host|#hosts?/g;

/** The whole path is shown, since Vdbench can pick a file from the parent folder. */
export function includeParts({ catalogs }: Profile, { file }: Include): string[] {
  if (!file) return [];
  const counts = KINDS.flatMap((kind) => {
    const { length } = catalogs[kind].members.filter(
      ({ head }) => head?.statement.lines[0].file === file.path,
    );
    return length > 0 ? [counted(length, kind)] : [];
  });
  const defined = counts.length > 0 ? `, which defines ${listed(counts)}` : '';
  return [`Reads ${strong(file.path)}${defined}.`];
}

export function substitutionAt(profile: Profile, position: Position): Substitution | undefined {
  const use = profile.text.variableUses.find(({ span }) => touches(span, position));
  if (!use) return hostMarkerAt(profile, position);
  return {
    span: use.span,
    markdown: `The variable ${inert(use.name)} ${stateText(profile, use)}.`,
  };
}

function stateText(profile: Profile, { name, value }: VariableUse): string {
  const secrets = secretsOf(profile);
  if (secrets.isSecretVariable(name, value)) return 'is a secret, so its value is never shown';
  if (value === undefined) {
    return 'has no value. Give it one under `variables` in `benchlens.json`, or in VS Code with the quick fix **Set value…**';
  }
  return `is ${strong(secrets.hide(value))}`;
}

function hostMarkerAt(profile: Profile, position: Position): Substitution | undefined {
  const { file, line } = position;
  const text = linesOf(profile, file)[line - 1] ?? '';
  if (isComment(text) || line >= (endLineOf(profile, file) ?? Infinity)) return undefined;
  for (const { 0: marker, index } of text.matchAll(HOST_MARKERS)) {
    const span = spanInLine(file, line, index + 1, index + 1 + marker.length);
    if (touches(span, position)) return { span, markdown: markerText(profile, marker) };
  }
  return undefined;
}

function markerText({ catalogs }: Profile, marker: string): string {
  const labels = catalogs.hd.members.map(({ name }) => name);
  if (marker === '#hosts') return `The number of hosts: **${labels.length}**.`;
  const values = labels.flatMap((label, index) => {
    if (label === 'fileserver') return [];
    return marker === '#host' ? [String(index)] : [inert(label)];
  });
  return `Repeats the definition for each host, with ${listed(values)} in this place.`;
}
