// Finds the place in the user's profile that caused a failure. Vdbench's messages have no line
// numbers, but name parameters, definitions and paths.
import type { Place, Plan } from '#common/plan';
import type { Span } from '#common/span';
import { findSpan, type Job, type JobRun } from '#run/job';
import { splitIntoBatches } from './batches';
import type { StoragePath } from './paths';

/** Words that point at a parameter without naming it. */
const HINTS: Readonly<Record<string, RegExp>> = {
  openflags: /o_direct|directio|open ?flag/i,
  validate: /data validation/i,
};

/** They are in nearly every message, and so point at nothing. */
const REFERENCES = /^(lun|anchor|host|f?[sw]d)$/;
/** They name a parameter only with their `=`. */
const COMMON_WORDS = /^(size|files|format|threads|interval)$/;

interface Evidence {
  readonly reason: string;
  /** The messages that came just before it. */
  readonly context: readonly string[];
  /** The run under way, and the path that the messages name. */
  readonly run: JobRun | undefined;
  readonly location: StoragePath | undefined;
}

/** A parameter that the messages name; failing that a path, a definition, or the run. */
export function findFailureSpan(evidence: Evidence, job: Job): Span | undefined {
  const { reason, context, location } = evidence;
  const { plan } = job;
  const [, unknown] = /Unknown keyword: (\w+)/.exec(reason) ?? [];
  if (unknown !== undefined) {
    const items = plan.definitions.flatMap((definition) => definition.items);
    return items.find(({ text }) => text.toLowerCase().startsWith(`${unknown.toLowerCase()}=`))
      ?.span;
  }

  const words = new Set([reason, ...context].join(' ').split(/[\s,;:'"]+/));
  const isNamed = (section: string, name: string): boolean =>
    words.has(`${section}=${name}`) || words.has(`${section}=${name}.`);
  const run = evidence.run ?? splitIntoBatches(job).find(({ name }) => isNamed('rd', name))?.main;
  const named = plan.places.filter(
    ({ section, name }) =>
      (section !== 'rd' && isNamed(section, name)) ||
      (section === location?.section && name === location.name),
  );
  const used = new Set((run ? [run] : job.runs).flatMap(listDefinitions));
  const others = plan.places.filter(
    ({ section, name }) => section === 'general' || used.has(`${section} ${name}`),
  );
  const places = [...named, ...others];
  return (
    findSettingSpan(reason, places) ??
    (location && findPathSpan(location, plan)) ??
    findSettingSpan(context.join(' '), places) ??
    named[0]?.span ??
    findRunSpan(run, plan)
  );
}

export function findPathSpan({ section, name }: StoragePath, plan: Plan): Span | undefined {
  return findSpan(plan, section, name, section === 'sd' ? 'lun' : 'anchor');
}

export function findRunSpan(run: JobRun | undefined, plan: Plan): Span | undefined {
  return run && findSpan(plan, 'rd', run.definition);
}

/** The longest path that a text names, and preferably one that the run uses. */
export function findStoragePath(
  text: string,
  locations: readonly StoragePath[],
  run: JobRun | undefined,
): StoragePath | undefined {
  const used = new Set(run && listDefinitions(run));
  const found = locations
    .filter(({ profilePath }) => text.includes(profilePath))
    .toSorted((a, b) => b.profilePath.length - a.profilePath.length);
  return found.find(({ section, name }) => used.has(`${section} ${name}`)) ?? found[0];
}

/** Each as `section name`. */
function listDefinitions({ definition, parameters }: JobRun): string[] {
  const { wds, sds, fwds = [], fsds = [] } = parameters;
  const sections = { wd: wds, sd: sds, fwd: fwds, fsd: fsds };
  const used = Object.entries(sections).flatMap(([section, all]) =>
    all.map(({ name }) => `${section} ${name}`),
  );
  return [`rd ${definition}`, ...used];
}

function findSettingSpan(text: string, places: readonly Place[]): Span | undefined {
  const settings = places.flatMap((place) => Object.entries(place.settings));
  return settings.find(([key]) => mentions(text, key))?.[1];
}

function mentions(text: string, key: string): boolean {
  if (REFERENCES.test(key)) return false;
  const name = key.replace(/^for(?!mat)/, '');
  const pattern = new RegExp(`\\b${name}${COMMON_WORDS.test(name) ? '=' : '\\b'}`, 'i');
  return pattern.test(text) || (HINTS[key]?.test(text) ?? false);
}
