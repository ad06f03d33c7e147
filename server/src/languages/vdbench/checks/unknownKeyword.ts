import type { Fix } from '#common/finding';
import { nearest } from '#common/nearest';
import { listed, shortened } from '#common/words';
import { replacement } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import { SECTIONS, spellingsOf, type Section } from '../keywords/keyword';
import { findKeyword, isKind, KINDS, usableKeywords } from '../keywords/table';
import { itemText, keywordSpan, type Definition, type Item } from '../model/definition';
import type { Profile } from '../model/profile';
import { isLiteral } from '../syntax/stream';
import { insertAbove, removal } from './edits';

/** What people bring from fio, from other sections and from Vdbench's own guide. */
const SYNONYMS = new Map([
  ['bs', 'xfersize'],
  ['blocksize', 'xfersize'],
  ['runtime', 'elapsed'],
  ['duration', 'elapsed'],
  ['ramp_time', 'warmup'],
  ['iodepth', 'threads'],
  ['numjobs', 'threads'],
  ['filename', 'lun'],
  ['rwmixread', 'rdpct'],
  ['readpct', 'rdpct'],
  ['forreadpct', 'forrdpct'],
  ['foriorate', 'iorate'],
  ['forfwdrate', 'fwdrate'],
  ['sizes', 'size'],
  ['xfersizes', 'xfersize'],
  ['operations', 'operation'],
]);

export function reportUnknownKeyword(
  profile: Profile,
  { section }: Definition,
  item: Item,
  report: Reporter,
): void {
  if (report.isFull('error')) return;
  const typed = item.syntax.keyword;
  const span =
    typed === ''
      ? { ...keywordSpan(item), endColumn: keywordSpan(item).column + 1 }
      : keywordSpan(item);
  if (isKind(typed) && !SECTIONS.some((other) => findKeyword(other, typed))) {
    report.add(
      'misplaced-definition',
      span,
      `Every ${typed} must stand before the first ${section}.`,
    );
    return;
  }
  const homes = SECTIONS.filter((other) => isFullKeyword(other, typed));
  const synonym = SYNONYMS.get(typed);
  const hasSynonym = synonym !== undefined && findKeyword(section, synonym) !== undefined;
  if (homes.length > 0 && !hasSynonym) {
    const message = `${typed}= does not exist ${placeText([section])}. It belongs ${placeText(homes)}.`;
    const fix = homes.includes('general') ? moveToTop(profile, item) : undefined;
    report.add('misplaced-keyword', span, message, { fix });
    return;
  }
  const meant = hasSynonym ? synonym : likelyKeyword(section, typed);
  const isFixable = meant !== undefined && isLiteral(item.statement, item.syntax);
  const fix = isFixable ? replacement(`Write ${meant}`, span, meant) : undefined;
  report.add('unknown-keyword', span, explanation(section, typed, meant), { fix });
}

function explanation(section: Section, typed: string, meant: string | undefined): string {
  if (typed === '') return "There is no keyword before this '='.";
  if (typed === 'include') return 'include= works only at the start of a line, in lower case.';
  const unknown = `There is no keyword '${shortened(typed)}' ${placeText([section])}.`;
  if (/[^ -~]/.test(typed)) {
    return `${unknown} It holds a tab or a pasted character, which may be invisible.`;
  }
  if (meant !== undefined) return `${unknown} Did you mean ${meant}?`;
  return typed.length === 1 ? `${unknown} An abbreviation needs two letters.` : unknown;
}

function likelyKeyword(section: Section, typed: string): string | undefined {
  const visible = typed.replace(/[^!-~]/g, '');
  const spellings = [...usableKeywords(section).flatMap(spellingsOf), ...KINDS];
  if (visible === '') return undefined;
  const completions = spellings.filter((spelling) => spelling.startsWith(visible));
  if (completions.length > 0 && visible.length > 2) return completions[0];
  return visible.length > 1 ? nearest(visible, spellings) : undefined;
}

function isFullKeyword(section: Section, typed: string): boolean {
  const keyword = findKeyword(section, typed);
  return !!keyword && keyword.refused === undefined && spellingsOf(keyword).includes(typed);
}

function placeText(sections: readonly Section[]): string {
  const places = sections.map((section) => {
    if (section === 'general') return 'before the first definition';
    return `on ${section === 'wd' ? 'a' : 'an'} ${section}`;
  });
  return listed(places, 'or');
}

function moveToTop(profile: Profile, item: Item): Fix | undefined {
  const [first] = profile.definitions;
  const insertion = first && insertAbove(profile, first, [itemText(item)]);
  const deletion = removal(item);
  if (!insertion || !deletion) return undefined;
  return { title: 'Move it before the first definition', edits: [insertion, deletion] };
}
