import { sumBy } from '#common/lists';
import { planSeconds } from '#common/plan/duration';
import { fingerprint } from '#common/plan/fingerprint';
import type { Loops, Place, Plan, Planning, Run, FlatItem } from '#common/plan/plan';
import { findSecrets, hideInCommandSettings, hideInParameters } from '#common/plan/secrets';
import { trimmed, trimmedLength } from '#common/plan/vdbenchText';
import type { Secrets } from '#common/secrets';
import { spanInLine } from '#common/span';
import { grouped } from '#common/words';
import { listObstacles, type Analysis } from '#server/languages/shared/analysis';
import { SILENT } from '#server/languages/shared/directives/findings';
import { KINDS } from '../keywords/table';
import { LIMITS } from '../limits';
import {
  effectiveSettings,
  itemSpan,
  numberOf,
  itemsOf,
  type Definition,
  type Item,
} from '../model/definition';
import { printLoopValue, readDirectives } from '../model/directives';
import { runCount, type RdJob } from '../model/jobs';
import { pdmDirectives } from '../model/pdm';
import type { Profile } from '../model/profile';
import { listSecretVariables } from '../secrets';
import { withoutRemarks, GAP } from '../syntax/tokens';
import type { StatementSyntax } from '../syntax/tree';
import { listWrites, listCommands } from './effects';
import { computeParameters } from './parameters';
import { expandPoints, type JobPoint } from './points';

/** Expands a profile into its runs. */
export function buildPlan({ root, model: profile, findings }: Analysis<Profile>): Planning {
  const missing = (profile?.text.variableUses ?? []).filter(({ value }) => value === undefined);
  const refusing = new Set(missing.filter((use) => use.isRequired).map((use) => use.span));
  const obstacles = listObstacles(
    findings,
    ({ code, span }) => code === 'no-run' || code === 'too-many-runs' || refusing.has(span),
  );
  if (profile && obstacles.length === 0 && pairCount(profile) > LIMITS.plannedPairs) {
    const message = `BenchLens plans at most ${grouped(LIMITS.plannedPairs)} pairs of a workload and an sd or fsd, counted over all points. Split the profile.`;
    obstacles.push({ code: 'limit-exceeded', message, span: spanInLine(root.path, 1, 1, 1) });
  }
  const secretVariables = profile ? listSecretVariables(profile) : [];
  const secret = secretVariables.length > 0 ? { secretVariables } : {};
  if (profile && obstacles.length === 0) return { plan: { ...expand(profile), ...secret } };
  const names = missing.map(({ name }) => name).filter((name) => /^\w+$/.test(name));
  return { obstacles, missingVariables: [...new Set(names)], ...secret };
}

function expand(profile: Profile): Plan {
  const { root, text, jobs, catalogs } = profile;
  const given = text.variableUses.flatMap(({ name, value }) =>
    value === undefined ? [] : [[name, value] as const],
  );
  const variables = Object.fromEntries(given);
  const secrets = findSecrets({ sources: text.sources, variables });
  const rdDirectives = readDirectives(profile, SILENT);
  const searches = new Map(rdDirectives.map(({ rd, search }) => [rd, search]));
  const runs: Run[] = [];
  for (const job of jobs) {
    const search = searches
      .get(job.rd.name)
      ?.map((condition) => condition.text)
      .join(', ');
    for (const point of expandPoints(job, profile))
      runs.push(createRun(point, profile, runs.at(-1), secrets, search));
  }
  const writes = listWrites(profile);
  return {
    language: 'vdbench',
    file: root.path,
    runs,
    totalSeconds: planSeconds(
      runs.map((run) => ({ ...run, pause: 0 })),
      rdDirectives,
    ),
    writes,
    commands: listCommands(profile, writes, secrets),
    places: [profile.general, ...KINDS.flatMap((kind) => catalogs[kind].members)].flatMap(toPlace),
    ...flatten(profile),
    ...(rdDirectives.length > 0 ? { rdDirectives } : {}),
    sources: text.sources.map(({ path, text: content }) => ({ path, text: content })),
    variables,
  };
}

function createRun(
  point: JobPoint,
  profile: Profile,
  before: Run | undefined,
  secrets: Secrets,
  search: string | undefined,
): Run {
  const { rd } = point.job;
  const plain = hideInCommandSettings(computeParameters(point, profile), secrets);
  const isSearched = search !== undefined && point.kind === 'measure';
  const own = isSearched ? { ...plain, rd: { ...plain.rd, search } } : plain;
  const isRelative = String(point.rate).endsWith('%');
  const parameters = isRelative && before ? { ...own, base: before.fingerprint } : own;
  const isFormat = point.kind === 'format';
  return {
    rd: point.name,
    definition: rd.name,
    kind: point.kind,
    elapsed: isFormat ? null : (parameters.rd.elapsed ?? null),
    interval: parameters.rd.interval,
    warmup: parameters.rd.warmup,
    pause: isFormat ? 0 : Math.max(0, numberOf(rd, 'pause') ?? 0),
    loops: isFormat ? {} : printedLoops(point.values, profile),
    workloads: parameters.wds.map(({ name, sds, rdpct, seekpct, xfersize }) => ({
      wd: name,
      sds,
      rdpct,
      seekpct,
      xfersize,
    })),
    parameters,
    fingerprint: fingerprint(
      secrets.values.length > 0 ? hideInParameters(parameters, secrets) : parameters,
    ),
  };
}

function printedLoops(values: Loops, profile: Profile): Loops {
  const printed = Object.entries(values).map(
    ([name, value]) => [name, printLoopValue(name, value, profile)] as const,
  );
  return Object.fromEntries(printed);
}

function toPlace(definition: Definition): Place[] {
  const { section, name, items } = definition;
  const first = definition.head ?? items[0];
  if (!first) return [];
  const span = itemSpan(first);
  const last = items.map(itemSpan).findLast(({ file }) => file === span.file) ?? span;
  const settings = [...effectiveSettings(definition)].map(
    ([key, item]) => [key, itemSpan(item)] as const,
  );
  return [{ section, name, span, lastLine: last.endLine, settings: Object.fromEntries(settings) }];
}

function pairCount(profile: Profile): number {
  const pairsIn = ({ workloads, split }: RdJob): number => {
    const all = sumBy(workloads, ({ targets }) => targets.members.length);
    return typeof split === 'number' ? Math.min(all, workloads.length * split) : all;
  };
  const hosts = profile.catalogs.hd.members.length;
  return sumBy(profile.jobs, (job) => runCount(job, profile) * (pairsIn(job) + hosts - 1));
}

/** The profile in a form that leaves Vdbench nothing to look up, substitute or cut off. */
function flatten(profile: Profile): Pick<Plan, 'definitions' | 'directives'> {
  const masks = new Map<StatementSyntax, string>();
  const flat = (item: Item): FlatItem => {
    const { syntax } = item.statement;
    const masked = masks.get(syntax) ?? withoutRemarks(syntax.text);
    masks.set(syntax, masked);
    const text = masked.slice(item.syntax.start, item.syntax.end).replaceAll(GAP, '');
    // In a word, such as a path, a parenthesis is a character, and another would change it.
    const open = item.syntax.isList ? text.split('(').length - text.split(')').length : 0;
    const closed = text + ')'.repeat(Math.max(0, open));
    return { text: withEndKept(closed), key: item.key, span: itemSpan(item) };
  };
  const definitions = [profile.general, ...profile.definitions].map((definition) => {
    const { section, name, isTemplate } = definition;
    return { section, name, isTemplate, items: itemsOf(definition).map(flat) };
  });
  return { definitions, directives: pdmDirectives(profile).map(({ line }) => trimmed(line.text)) };
}

/** At the end of a line, Vdbench would trim a tab that it keeps before a comma. */
function withEndKept(text: string): string {
  const end = trimmedLength(text);
  return end === text.length ? text : `${text.slice(0, end)}"${text.slice(end)}"`;
}
