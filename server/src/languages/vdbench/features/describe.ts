// Words for keywords and definitions, which hovers, completions, hints and the outline share.
import { fileCount, treeBytes } from '#common/plan/tree';
import { counted, grouped, markdownText, shortened, sizeText, suffixedSize } from '#common/words';
import type { Keyword } from '../keywords/keyword';
import {
  listIn,
  numberOf,
  numbersIn,
  valueOf,
  type Definition,
  type Item,
} from '../model/definition';
import type { Profile } from '../model/profile';
import { shapeOf } from '../model/storage';
import { comesFromSecret, getSecrets } from '../secrets';

const MAX_SUMMARISED_ITEMS = 6;

const MAX_TEXT_LENGTH = 200;

/** Markdown. */
export function keywordDoc(keyword: Keyword): string {
  if (keyword.refused !== undefined) return `Vdbench refuses this keyword here. ${keyword.refused}`;
  const fallback = defaultText(keyword);
  const facts = [
    `Takes ${keyword.type.syntax.replaceAll('*', '\\*')}.`,
    fallback === undefined ? '' : `Default: ${fallback}.`,
    keyword.since === undefined ? '' : `Since Vdbench ${keyword.since}.`,
  ];
  return `${keyword.doc}\n\n${facts.filter(Boolean).join(' ')}`;
}

export function defaultText({ byDefault, initial, type }: Keyword): string | undefined {
  if (byDefault !== undefined || initial === undefined) return byDefault;
  if (typeof initial === 'boolean') return initial ? 'yes' : 'no';
  if (typeof initial === 'number' && type.unit === 'bytes') return suffixedSize(initial);
  const entries = listIn(initial);
  return entries.length === 1 ? String(entries[0]) : `(${entries.join(',')})`;
}

/** The first items of a definition, on one short line. */
export function itemsSummary(profile: Profile, items: readonly Item[]): string {
  const shown = items
    .slice(0, MAX_SUMMARISED_ITEMS)
    .filter((item) => !holdsPassword(profile, item));
  const texts = shown.map(
    (item) => `${item.syntax.keyword}=${shortened(shownText(profile, item))}`,
  );
  return shortened(texts.join(','));
}

/** An item's value as it is written, without any secret in it. */
export function shownText(profile: Profile, { keyword, syntax }: Item): string {
  const secrets = getSecrets(profile);
  return keyword?.type.isCommand ? secrets.hideInCommand(syntax.text) : secrets.hide(syntax.text);
}

/** Its text is never repeated, since hovers and outlines end up in screenshots. */
export function holdsPassword(profile: Profile, item: Item): boolean {
  return item.syntax.keyword === 'cloud' || comesFromSecret(profile, item);
}

/** An fsd's file count and size, where they can be known. */
export function treeSummary(fsd: Definition): string | undefined {
  if (fsd.section !== 'fsd' || fsd.isTemplate || fsd.hasBadItem) return undefined;
  const shape = shapeOf(fsd);
  const files = fileCount(shape);
  const bytes = treeBytes(shape);
  if (!Number.isSafeInteger(files) || files < 0 || !Number.isFinite(bytes)) return undefined;

  // Vdbench draws the sizes of a mix at random.
  const about = numbersIn(shape.sizes).length > 1 ? 'about ' : '';
  const limit = numberOf(fsd, 'totalsize') ?? 0;
  const created = limit > 0 && limit < bytes ? ` (${sizeText(limit)} created)` : '';
  const [, copies = 1] = numbersIn(valueOf(fsd, 'count'));
  const each = copies > 1 ? ` in each of ${grouped(copies)} copies` : '';
  return `${counted(files, 'file')}, ${about}${sizeText(bytes)}${created}${each}`;
}

/** Users' text, inert and of a length that a hover can show. */
export function escapeText(text: string): string {
  return markdownText(shortened(text, MAX_TEXT_LENGTH));
}

export function strong(text: string): string {
  // Markdown takes no emphasis that is empty, or that ends in a blank.
  return `**${escapeText(text.trim() || '""')}**`;
}

/** The cells are Markdown already. A column with nothing in it is left out. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  if (rows.length === 0) return [];
  const isUsed = header.map((_, column) => rows.some((cells) => cells[column] !== ''));
  const lines = [header, header.map(() => ':--'), ...rows].map(
    (cells) => `| ${cells.filter((_, column) => isUsed[column]).join(' | ')} |`,
  );
  return [lines.join('\n')];
}
