// The names and the order of definitions, and their `default` templates.
import { shortened } from '#common/words';
import type { Reporter } from '../findings';
import { SECTIONS, type Section } from '../keywords/keyword';
import { KINDS, REFUSED_ON_TEMPLATE } from '../keywords/table';
import { OPERATIONS } from '../keywords/types/file';
import type { Catalog } from '../model/catalog';
import { insertNumber } from '../model/copies';
import {
  allSettings,
  firstItem,
  label,
  numbersIn,
  setting,
  valueSpan,
  wordsIn,
  settingSpan,
  itemSpan,
  ownSetting,
  type Definition,
} from '../model/definition';
import { STORAGE_KEY, WORKLOAD_KEY, hasVariableRate, RATE_KEY } from '../model/jobs';
import { RATE_LIST } from '../model/meaning';
import type { Profile } from '../model/profile';
import { moveAbove, removeItem } from './edits';

const OWN_REPORTS = ['summary', 'totals', 'logfile', 'status', 'stdout', 'histogram', 'skew'];

export function checkNames(profile: Profile, report: Reporter): void {
  for (const definition of profile.definitions) {
    if (definition.isMisplaced) reportMisplaced(profile, definition, report);
    if (definition.isTemplate || definition.head?.value === undefined) continue;
    checkName(profile, definition, report);
    if (setting(definition, 'count')) checkCount(definition, report);
  }
  for (const kind of KINDS) checkDuplicates(profile.catalogs[kind], report);
}

/** Vdbench names its report files after hosts, storage and workloads, and stops at a second use. */
export function checkClashes(profile: Profile, report: Reporter): void {
  const { kind, catalogs } = profile;
  const storage = catalogs[STORAGE_KEY[kind]];
  const workloads = catalogs[WORKLOAD_KEY[kind]];
  let reported: Set<Definition> | undefined;
  const hasReport = (definition: Definition | undefined): definition is Definition =>
    definition !== undefined && (reported ??= listReported(profile)).has(definition);
  const clash = (definition: Definition | undefined, other: string): void => {
    if (!hasReport(definition)) return;
    const message = `Vdbench would stop, because the report file of ${label(definition)} would have the same name as ${other}. Choose another name.`;
    report.add('name-clash', valueSpan(firstItem(definition)), message);
  };

  for (const catalog of [storage, workloads]) {
    for (const name of OWN_REPORTS) clash(catalog.find(name), "one of Vdbench's own reports");
    for (const host of catalogs.hd.members) {
      clash(catalog.find(host.name), `the report of ${label(host)}`);
    }
  }
  for (const workload of workloads.members) {
    const namesake = storage.find(workload.name);
    if (hasReport(namesake)) clash(workload, `the report of ${label(namesake)}`);
  }
}

export function checkTemplates(profile: Profile, report: Reporter): void {
  for (const section of profile.templates.keys()) {
    let isFollowed = isUsedImplicitly(section, profile);
    for (const definition of profile.sections[section].toReversed()) {
      if (definition.isTemplate) checkTemplate(definition, isFollowed, profile, report);
      else isFollowed = true;
    }
  }
  for (const rd of profile.sections.rd) checkInheritance(rd, profile, report);
}

function reportMisplaced(profile: Profile, definition: Definition, report: Reporter): void {
  if (report.isFull('error')) return;
  const order = SECTIONS.indexOf(definition.section);
  const later = profile.definitions.find(({ section }) => SECTIONS.indexOf(section) > order);
  if (!later) return;
  const message = `Every ${definition.section} must come before the first ${later.section}. Move this one up.`;
  const edits = report.hasFewFindings ? moveAbove(profile, definition, later) : undefined;
  const fix = edits && { title: `Move it above ${label(later)}`, edits };
  report.add('misplaced-definition', settingSpan(definition), message, { fix });
}

function checkName(profile: Profile, definition: Definition, report: Reporter): void {
  const { section, name } = definition;
  const head = firstItem(definition);
  const lower = name.toLowerCase();
  if (lower === 'default') {
    const message = `This defines a real ${section}. To set defaults, write 'default' in lower case.`;
    report.add('template-misuse', valueSpan(head), message, { write: 'default' });
  } else if (section === 'sd' && lower === 'concat') {
    report.add(
      'invalid-name',
      valueSpan(head),
      "The sd name 'concat' is reserved by Vdbench. Choose another name.",
    );
  } else if (section === 'fwd' && OPERATIONS.some(({ word }) => word === lower)) {
    report.add(
      'invalid-name',
      valueSpan(head),
      'An fwd cannot have the name of an operation. Choose another name.',
    );
  } else if (profile.validation && name.length > 8 && (section === 'sd' || section === 'fsd')) {
    const message = `With data validation, an ${section} name can have at most 8 characters. Shorten it.`;
    report.add('invalid-name', valueSpan(head), message);
  }
}

function checkCount(definition: Definition, report: Reporter): void {
  const { section, name } = definition;
  const count = setting(definition, 'count');
  if (count?.value === undefined) return;
  const [first = 0, quantity = 0] = numbersIn(count.value);
  const paths = allSettings(definition, section === 'sd' ? 'lun' : 'anchor');
  for (const item of [firstItem(definition), ...paths]) {
    const [mask = ''] = wordsIn(item.value);
    if (insertNumber(mask, first, section) !== undefined) continue;
    const message = `With count=, '${shortened(mask)}' is a printf format. It must have exactly one place for a number, such as %d or %02d.`;
    report.add('invalid-value', valueSpan(item), message);
    return;
  }
  const names = `${insertNumber(name, first, section)} to ${insertNumber(name, first + quantity - 1, section)}`;
  if (/^[^%*]*\d$/.test(name) && quantity > 1) {
    const message = `count= appends its numbers to the name, so the copies are named ${names}.`;
    report.add('count-surprise', valueSpan(firstItem(definition)), message);
  } else if (looksLikeLastNumber(first, quantity)) {
    const message = `The second value is the number of copies, not the last number. The copies are named ${names}.`;
    report.add('count-surprise', valueSpan(count), message);
  }
}

/** As in `(5,8)` or `(9,16)`, which go on from a first batch of equal size. */
function looksLikeLastNumber(first: number, second: number): boolean {
  return first > 1 && second > first && (second % (first - 1) === 0 || second < 2 * first);
}

function checkDuplicates(catalog: Catalog, report: Reporter): void {
  const section = catalog.members[0]?.section;
  const ignoresCase = section === 'hd' || section === 'fsd' || section === 'fwd';
  if (!ignoresCase && !catalog.hasDuplicates) return;
  const seen = new Map<string, Definition>();
  for (const member of catalog.members) {
    const key = ignoresCase && !member.copy ? member.name.toLowerCase() : member.name;
    const earlier = seen.get(key);
    if (!earlier) seen.set(key, member);
    if (!earlier || member.head?.value === undefined) continue;
    const span = valueSpan(member.head);
    const { line } = valueSpan(firstItem(earlier));
    const cause =
      line === span.line && member.head.statement.lines[0].origin && !member.copy
        ? 'The line is repeated for each host, so the name needs a host marker such as $host too.'
        : `The first definition is on line ${line}. Rename one of them.`;
    report.add('duplicate-name', span, `${label(member)} is defined twice. ${cause}`);
  }
}

/** What the runs use. A lone wd has no report, unless the creation of a file adds another wd. */
function listReported({ kind, catalogs, jobs }: Profile): Set<Definition> {
  const workloads = jobs.flatMap((job) => job.workloads);
  const selections = new Set(workloads.map(({ targets }) => targets));
  const storage = [...selections].flatMap(({ members }) => members);
  const isLoneWd =
    kind === 'raw' && catalogs.wd.members.length < 2 && !storage.some((sd) => setting(sd, 'size'));
  return new Set([...storage, ...(isLoneWd ? [] : workloads.map(({ definition }) => definition))]);
}

/** The implied host, and an rd without workloads, use a template that no definition follows. */
function isUsedImplicitly(section: Section, { jobs, kind, sections }: Profile): boolean {
  if (section === 'hd') return sections.hd.every(({ isTemplate }) => isTemplate);
  if (section !== WORKLOAD_KEY[kind]) return false;
  return jobs.some(({ rd }) => !setting(rd, section) && setting(rd, STORAGE_KEY[kind]));
}

function checkTemplate(
  template: Definition,
  isFollowed: boolean,
  profile: Profile,
  report: Reporter,
): void {
  const { section } = template;
  const lacksSystem = (host: Definition): boolean =>
    !host.isTemplate && !ownSetting(host, 'system');
  const refused = ownSetting(template, REFUSED_ON_TEMPLATE[section] ?? 'nothing');
  if (refused) {
    const message = `Vdbench refuses ${refused.key}= on ${label(template)}. Set it on each ${section}.`;
    report.add('template-misuse', itemSpan(refused), message, { severity: 'error' });
  } else if (ownSetting(template, 'system') && profile.sections.hd.some(lacksSystem)) {
    const message =
      'Hosts do not inherit system= from hd=default. A host without its own system= uses its label as the address.';
    report.add('template-misuse', settingSpan(template, 'system'), message);
  } else if (template.items.length === 0 && template.inherited.size > 0) {
    const message = `${label(template)} without parameters does not reset anything. The earlier defaults still apply.`;
    report.add('template-misuse', settingSpan(template), message);
  } else if (!isFollowed && profile.jobs.length > 0 && !profile.isIncomplete) {
    const message = `This has no effect, because defaults apply only to the ${section}s below them. Move it above them.`;
    report.add('template-misuse', settingSpan(template), message);
  }
}

function checkInheritance(rd: Definition, { kind }: Profile, report: Reporter): void {
  const wd = rd.inherited.has('wd') ? ownSetting(rd, 'wd') : undefined;
  if (wd) {
    const message =
      'An rd=default above already sets wd=, and Vdbench accepts it only once. Remove one of them.';
    report.add('repeated-keyword', itemSpan(wd), message, {
      severity: 'error',
      fix: removeItem(wd),
    });
  }
  const rates = setting(rd, RATE_LIST);
  const single = rates && ownSetting(rd, RATE_KEY[kind]);
  if (rates && single && !hasVariableRate(rd)) {
    const message = `This rate has no effect, because the list ${rates.syntax.text} still applies. Only another list can replace a list of rates.`;
    report.add('inherited-rates-win', itemSpan(single), message);
  }
}
