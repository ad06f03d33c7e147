import type {
  FsdParameters,
  FwdParameters,
  HdParameters,
  Parameters,
  Plain,
  RdParameters,
  SdParameters,
  Settings,
  WdParameters,
} from '#common/plan/plan';
import { keywordFor } from '../keywords/table';
import { pathOf } from '../model/copies';
import {
  allSettings,
  effectiveSettings,
  listIn,
  numberOf,
  numbersIn,
  setting,
  valueOf,
  wordsIn,
  type Definition,
} from '../model/definition';
import { systemOf } from '../model/hosts';
import { formatOf, intervalOf, RATE_KEY, type RdWorkload } from '../model/jobs';
import { RATE_LIST } from '../model/meaning';
import type { Profile } from '../model/profile';
import { flagsItem, computeSkews } from '../model/storage';
import type { JobPoint } from './points';

// Keys that are not copied as they are written, since the parameters hold their effect.
const RD_OVERRIDES = ['wd', 'fwd', 'sd', 'fsd', 'openflags', 'operations'];
const RD_COMPUTED = ['iorate', 'fwdrate', RATE_LIST, 'elapsed', 'interval', 'warmup'];
const WD_COMPUTED = ['sd', 'rdpct', 'seekpct', 'xfersize', 'rhpct', 'whpct', 'skew', 'openflags'];

/** The effective parameters of a run: template, definition, then the rd's loops. */
export function computeParameters(point: JobPoint, profile: Profile): Parameters {
  const { workloads } = point.job;
  const general = nonDefaultSettings(profile.general, ['compratio']);
  const hds = hostParameters(profile);
  const shared = {
    rd: rdParameters(point, profile),
    ...(isEmpty(general) ? {} : { general }),
    ...(hds ? { hds } : {}),
  };
  const definitions = workloads.map(({ definition }) => definition);
  // Skews apply only where some workload sets one, and the run has more than one workload.
  const isSkewed = definitions.length > 1 && definitions.some((each) => numberOf(each, 'skew'));
  const skews = computeSkews(isSkewed ? definitions : []);
  const withSkew = <T>(parameters: T, { definition }: RdWorkload): T =>
    skews.has(definition) ? { ...parameters, skew: skews.get(definition) } : parameters;
  const storage = groupByStorage(workloads);
  if (profile.kind === 'raw') {
    const wds = workloads.map((wd) => withSkew(wdParameters(wd, point), wd));
    const sds = [...storage].map(([sd, users]) => sdParameters(sd, users, point));
    return { ...shared, wds, sds };
  }
  const fwds = workloads.map((fwd) => withSkew(fwdParameters(fwd, point), fwd));
  const fsds = [...storage.keys()].map((fsd) => fsdParameters(fsd, point));
  const targets = [...new Set(fwds.flatMap(({ target }) => target ?? []))]
    .flatMap((name) => profile.catalogs.fsd.find(name) ?? [])
    .map((fsd) => fsdParameters(fsd, point));
  return { ...shared, wds: [], sds: [], fwds, fsds, ...(targets.length > 0 ? { targets } : {}) };
}

/** Nothing for this machine alone, so that naming it does not change a fingerprint. */
function hostParameters({ catalogs }: Profile): HdParameters[] | undefined {
  const hosts = catalogs.hd.members;
  // `localhost2` may be any machine, whose paths the pre-flight has to check.
  const isPlain = (host: Definition): boolean =>
    /^(localhost|127\.0\.0\.1)$/.test(systemOf(host)) &&
    isEmpty(nonDefaultSettings(host, ['system']));
  if (hosts.length === 1 && hosts.every(isPlain)) return undefined;
  return hosts.map((host) => ({
    name: host.name,
    ...nonDefaultSettings(host),
    system: systemOf(host),
  }));
}

function rdParameters(
  { job: { rd }, kind, values, rate }: JobPoint,
  profile: Profile,
): RdParameters {
  const format = formatOf(rd);
  const hasNoLimit =
    kind === 'format' ? !format.has('limited') : profile.isReplay && !setting(rd, 'elapsed');
  const compratio = Number(values['comp'] ?? valueOf(profile.general, 'compratio'));
  return {
    ...(rate === undefined ? {} : { [RATE_KEY[profile.kind]]: rate }),
    ...nonDefaultSettings(rd, [...RD_OVERRIDES, ...RD_COMPUTED]),
    ...(hasNoLimit ? {} : { elapsed: numberOf(rd, 'elapsed') }),
    interval: intervalOf(rd),
    warmup: kind === 'format' ? 0 : (numberOf(rd, 'warmup') ?? 0),
    ...(compratio === 1 ? {} : { compratio }),
    ...(kind === 'format' ? { format: [...format].toSorted() } : {}),
  };
}

function wdParameters({ definition: wd, targets }: RdWorkload, { values }: JobPoint): WdParameters {
  const [ownSeekShare = 100, ...seekVariant] = listIn(valueOf(wd, 'seekpct'));
  const hits = ['rhpct', 'whpct'].map((key) => [key, values[key] ?? valueOf(wd, key)] as const);
  return {
    name: wd.name,
    sds: targets.members.map(({ name }) => name),
    rdpct: Number(values['rdpct'] ?? valueOf(wd, 'rdpct')),
    seekpct: Number(values['seekpct'] ?? ownSeekShare),
    xfersize: sizesIn(values['xfersize'] ?? valueOf(wd, 'xfersize')),
    ...(seekVariant.length > 0 ? { seek: seekVariant } : {}),
    ...Object.fromEntries(hits.filter(([, share]) => share !== 0)),
    ...nonDefaultSettings(wd, WD_COMPUTED),
  };
}

/** An sd is opened once for all its workloads, with the flags of the last that has any. */
function sdParameters(
  sd: Definition,
  users: readonly Definition[],
  { job, values }: JobPoint,
): SdParameters {
  const opener = users.findLast((wd) => setting(wd, 'openflags')) ?? sd;
  const luns = allSettings(sd, 'lun').map((item) => pathOf(sd, String(item.value)));
  const size = numberOf(sd, 'size');
  return {
    name: sd.name,
    lun: pathOf(sd),
    ...(luns.length > 1 ? { luns } : {}),
    ...(size ? { size } : {}),
    threads: Math.max(1, Number(values['threads'] ?? valueOf(sd, 'threads'))),
    openflags: normaliseFlags(flagsItem(job.rd, opener, sd)?.value),
    ...nonDefaultSettings(sd, ['lun', 'size', 'threads', 'openflags']),
    ...pick(values, ['hitarea']),
  };
}

function fwdParameters(
  { definition: fwd, targets }: RdWorkload,
  { job, values }: JobPoint,
): FwdParameters {
  const flags = setting(job.rd, 'openflags') ?? setting(fwd, 'openflags');
  const operation =
    values['operation'] ?? valueOf(job.rd, 'operations') ?? valueOf(fwd, 'operation');
  return {
    name: fwd.name,
    fsds: targets.members.map(({ name }) => name),
    operations: wordsIn(operation),
    xfersize: sizesIn(valueOf(fwd, 'xfersize')),
    threads: Number(valueOf(fwd, 'threads')),
    ...nonDefaultSettings(fwd, ['fsd', 'operation', 'skew', 'openflags']),
    ...(flags ? { openflags: normaliseFlags(flags.value) } : {}),
    ...pick(values, ['xfersize', 'threads', 'rdpct']),
  };
}

function fsdParameters(fsd: Definition, { values }: JobPoint): FsdParameters {
  return {
    name: fsd.name,
    ...nonDefaultSettings(fsd),
    anchor: pathOf(fsd),
    depth: Number(valueOf(fsd, 'depth')),
    width: Number(valueOf(fsd, 'width')),
    files: Number(valueOf(fsd, 'files')),
    sizes: sizesIn(valueOf(fsd, 'sizes')),
    openflags: normaliseFlags(valueOf(fsd, 'openflags')),
    ...pick(values, ['depth', 'width', 'files', 'sizes', 'totalsize', 'wss']),
    // A loop's percentage is one of the fsd's own value, which so decides what is measured.
    ...(Number(values['totalsize']) <= 0 ? { basesize: numberOf(fsd, 'totalsize') } : {}),
  };
}

/** Each sd or fsd of a run, with the workloads on it. */
function groupByStorage(workloads: readonly RdWorkload[]): Map<Definition, Definition[]> {
  const users = new Map<Definition, Definition[]>();
  for (const { definition, targets } of workloads) {
    for (const member of targets.members) {
      const known = users.get(member) ?? [];
      known.push(definition);
      users.set(member, known);
    }
  }
  return users;
}

/** The settings that matter to the I/O and differ from their initial values. */
function nonDefaultSettings(definition: Definition, except: readonly string[] = []): Settings {
  const settings: Record<string, Plain | undefined> = {};
  for (const [key, { keyword, value }] of effectiveSettings(definition)) {
    if (!keyword || keyword.incidental || keyword.loop !== undefined || except.includes(key)) {
      continue;
    }
    const isSummed = keyword.repeats === 'add' && typeof value === 'object' && key !== 'fileselect';
    const whole = isSummed
      ? allSettings(definition, key).flatMap((item) => listIn(item.value))
      : value;
    if (String(whole) !== String(keywordFor(definition.section, key)?.initial)) {
      settings[key] = whole;
    }
  }
  return settings;
}

/** `directio` and `o_direct` are one flag, wherever both exist. */
function normaliseFlags(value: Plain | undefined): string[] {
  const flags = wordsIn(value).map((flag) => (flag === 'directio' ? 'o_direct' : flag));
  return [...new Set(flags)].toSorted();
}

function sizesIn(value: Plain | undefined): number | number[] {
  return typeof value === 'number' ? value : numbersIn(value);
}

function pick(values: Settings, keys: readonly string[]): Settings {
  return Object.fromEntries(keys.filter((key) => key in values).map((key) => [key, values[key]]));
}

function isEmpty(settings: Settings): boolean {
  return Object.keys(settings).length === 0;
}
