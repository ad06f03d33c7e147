// Vdbench's messages have no line numbers. They name parameters, definitions and paths.
import type { Span } from '#common/span';
import type { Place, Plan } from '#common/plan';
import { findSpan, type Job, type JobRun } from '#run/job';
import { batchesOf } from './batches';
import type { Location } from './paths';

/** Words that point at a parameter without naming it. */
const HINTS: Readonly<Record<string, RegExp>> = {
  openflags: /o_direct|directio|open ?flag/i,
  validate: /data validation/i,
};

/** They are in nearly every message, and blame nothing. */
const REFERENCES = /^(lun|anchor|host|f?[sw]d)$/;
/** They name a parameter only with their `=`. */
const COMMON_WORDS = /^(size|files|format|threads|interval)$/;

export interface Evidence {
  readonly reason: string;
  /** The messages that came just before it. */
  readonly context: readonly string[];
  /** The run under way, and the path that the messages name. */
  readonly run: JobRun | undefined;
  readonly location: Location | undefined;
}

/** A parameter that the messages name; failing that a path, a definition, or the run. */
export function suspectIn(evidence: Evidence, job: Job): Span | undefined {
  const { reason, context, location } = evidence;
  const { plan } = job;
  const [, unknown] = /Unknown keyword: (\w+)/.exec(reason) ?? [];
  if (unknown !== undefined) return itemStarting(`${unknown}=`, plan);

  const words = new Set([reason, ...context].join(' ').split(/[\s,;:'"]+/));
  const isNamed = (section: string, name: string): boolean =>
    words.has(`${section}=${name}`) || words.has(`${section}=${name}.`);
  const run = evidence.run ?? batchesOf(job).find(({ name }) => isNamed('rd', name))?.main;
  const named = plan.places.filter(
    ({ section, name }) =>
      (section !== 'rd' && isNamed(section, name)) ||
      (section === location?.section && name === location.name),
  );
  const used = new Set((run ? [run] : job.runs).flatMap(definitionsOf));
  const others = plan.places.filter(
    ({ section, name }) => section === 'general' || used.has(`${section} ${name}`),
  );
  const places = [...named, ...others];
  return (
    settingIn(reason, places) ??
    (location && spanOfPath(location, plan)) ??
    settingIn(context.join(' '), places) ??
    named[0]?.span ??
    (run && findSpan(plan, 'rd', run.definition))
  );
}

export function spanOfPath({ section, name }: Location, plan: Plan): Span | undefined {
  return findSpan(plan, section, name, section === 'sd' ? 'lun' : 'anchor');
}

/** Each as `section name`. */
export function definitionsOf({ definition, parameters }: JobRun): string[] {
  const { wds, sds, fwds = [], fsds = [] } = parameters;
  const sections = { wd: wds, sd: sds, fwd: fwds, fsd: fsds };
  const used = Object.entries(sections).flatMap(([section, all]) =>
    all.map(({ name }) => `${section} ${name}`),
  );
  return [`rd ${definition}`, ...used];
}

function itemStarting(start: string, { definitions }: Plan): Span | undefined {
  const items = definitions.flatMap((definition) => definition.items);
  return items.find(({ text }) => text.toLowerCase().startsWith(start.toLowerCase()))?.span;
}

function settingIn(text: string, places: readonly Place[]): Span | undefined {
  const settings = places.flatMap((place) => Object.entries(place.settings));
  return settings.find(([key]) => mentions(text, key))?.[1];
}

function mentions(text: string, key: string): boolean {
  if (REFERENCES.test(key)) return false;
  const name = key.replace(/^for(?!mat)/, '');
  const pattern = new RegExp(`\\b${name}${COMMON_WORDS.test(name) ? '=' : '\\b'}`, 'i');
  return pattern.test(text) || (HINTS[key]?.test(text) ?? false);
}
