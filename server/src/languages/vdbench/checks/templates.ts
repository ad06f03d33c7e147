import type { Reporter } from '../findings';
import type { Section } from '../keywords/keyword';
import { REFUSED_ON_TEMPLATE } from '../keywords/table';
import {
  itemSpan,
  label,
  ownSetting,
  settingSpan,
  setting,
  type Definition,
} from '../model/definition';
import { hasVariableRate, RATE_KEY, STORAGE_KEY, WORKLOAD_KEY } from '../model/jobs';
import { RATE_LIST } from '../model/meaning';
import type { Profile } from '../model/profile';
import { removeItem } from './edits';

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
  const refused = ownSetting(template, REFUSED_ON_TEMPLATE[section] ?? 'nothing');
  if (refused) {
    const message = `Vdbench refuses ${refused.key}= on ${label(template)}. Give it on each ${section}.`;
    report.add('template-misuse', itemSpan(refused), message, { severity: 'error' });
  } else if (section === 'hd' && ownSetting(template, 'system') && hasHostWithoutSystem(profile)) {
    const message =
      'No named host inherits this: without a system= of its own, it takes its label.';
    report.add('template-misuse', settingSpan(template, 'system'), message);
  } else if (template.items.length === 0 && template.inherited.size > 0) {
    const message = `A bare ${label(template)} resets nothing: the earlier defaults still apply.`;
    report.add('template-misuse', settingSpan(template), message);
  } else if (!isFollowed && profile.jobs.length > 0 && !profile.isIncomplete) {
    const message = `This has no effect, since defaults apply only to the ${section}s below them.`;
    report.add('template-misuse', settingSpan(template), message);
  }
}

function hasHostWithoutSystem({ sections }: Profile): boolean {
  return sections.hd.some((host) => !host.isTemplate && !ownSetting(host, 'system'));
}

function checkInheritance(rd: Definition, { kind }: Profile, report: Reporter): void {
  const wd = rd.inherited.has('wd') ? ownSetting(rd, 'wd') : undefined;
  if (wd) {
    const message = 'An rd=default above already gives wd=, and Vdbench takes it only once.';
    report.add('repeated-keyword', itemSpan(wd), message, {
      severity: 'error',
      fix: removeItem(wd),
    });
  }
  const rates = setting(rd, RATE_LIST);
  const single = rates && ownSetting(rd, RATE_KEY[kind]);
  if (rates && single && !hasVariableRate(rd)) {
    const message = `This has no effect: the list ${rates.syntax.text} still applies. Only another list replaces it.`;
    report.add('inherited-rates-win', itemSpan(single), message);
  }
}
