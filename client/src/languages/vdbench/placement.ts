// Which host runs each workload on which storage, with how many threads, by Vdbench's rules.
import { groupBy, uniqueBy } from '#common/lists';
import type {
  FlatDefinition,
  FlatItem,
  Named,
  Plan,
  Run,
  SdParameters,
  Parameters,
  WdParameters,
} from '#common/plan';
import { matches } from '#common/plan/vdbenchText';
import { spanKey, unescapeWords } from './spelling';

type Definitions = Pick<Plan, 'places' | 'definitions'>;

export interface Hd {
  readonly name: string;
  readonly system: string;
  /** It stands for the attached target, whichever machine that is. */
  readonly isTarget: boolean;
  readonly user: string | undefined;
  readonly shell: string | undefined;
  /** The folder of its Vdbench, as the profile names it. */
  readonly vdbench: string | undefined;
  readonly master: string | undefined;
  readonly jvms: number | undefined;
}

/** An sd's lun or an fsd's anchor, on a host that uses it. */
interface HostPath {
  readonly hd: string;
  readonly storage: string;
  readonly path: string;
}

/** Its `sd` has the lun and the threads of this host. */
interface Assignment {
  readonly wd: WdParameters;
  readonly sd: SdParameters;
  readonly hd: string;
}

export class Placement {
  /** In the profile's order. None, for a profile that says nothing of hosts. */
  readonly hds: readonly Hd[];
  readonly #hostItems: (sd: string) => FlatItem[];
  readonly #luns = new Map<string, ReadonlyMap<string, string>>();

  constructor({ plan, runs }: { plan: Definitions; runs: readonly Pick<Run, 'parameters'>[] }) {
    this.hds = listHds(runs[0]?.parameters.hds ?? [], plan);
    this.#hostItems = this.hds.length > 0 ? indexHostItems(plan) : () => [];
  }

  get hasOtherHosts(): boolean {
    return this.hds.some(({ isTarget }) => !isTarget);
  }

  /** The labels of the hosts that a wd or an fwd asks for. */
  hostsOf(workload: Named): string[] {
    const patterns = [workload.host ?? '*'].flat().map(String);
    const labels = this.hds.map(({ name }) => name);
    return [...new Set(patterns.flatMap((one) => labels.filter((label) => matches(one, label))))];
  }

  /** By the label of each host that sees the sd, its lun there. */
  lunsOf(sd: SdParameters): ReadonlyMap<string, string> {
    const luns = this.#luns.get(sd.name) ?? this.#paired(sd);
    this.#luns.set(sd.name, luns);
    return luns;
  }

  /** Each once. */
  listHostPaths(runs: readonly Run[]): HostPath[] {
    const paths = runs.flatMap((run) => [...this.#lunsIn(run), ...this.#anchorsIn(run)]);
    return uniqueBy(paths, ({ hd, storage }) => `${hd} ${storage}`);
  }

  #lunsIn({ parameters: { wds, sds } }: Run): HostPath[] {
    return wds.flatMap((wd) => {
      const own = sds.filter(({ name }) => wd.sds.includes(name));
      return this.hostsOf(wd).flatMap((hd) =>
        own.flatMap((sd) => {
          const path = this.lunsOf(sd).get(hd);
          return path === undefined ? [] : { hd, storage: sd.name, path };
        }),
      );
    });
  }

  #anchorsIn({ parameters: { fwds = [], fsds = [], targets = [] } }: Run): HostPath[] {
    return fwds.flatMap((fwd) => {
      const names = [fwd.fsds ?? [], fwd.target ?? []].flat().map(String);
      const own = [...fsds, ...targets].filter(({ name }) => names.includes(name));
      return this.hostsOf(fwd).flatMap((hd) =>
        own.map(({ name, anchor }) => ({ hd, storage: name, path: anchor })),
      );
    });
  }

  /** Each `host=` goes with one `lun=`. Where the sd has too few, its template's comes first. */
  #paired(sd: SdParameters): Map<string, string> {
    const paths = [sd.luns ?? sd.lun].flat().map(String);
    const own = this.#hostItems(sd.name).map(unescapeWords);
    const all = [sd.host ?? '*'].flat().map(String);
    const inherited = all.slice(0, all.length - own.flat().length);
    const lists = own.length >= paths.length ? own : [inherited, ...own];
    const pairs = paths.slice(-lists.length).flatMap((path, index) => {
      const seeing = this.hds.filter(({ name, system }) =>
        lists[index]?.some((pattern) => matches(pattern, name) || matches(pattern, system)),
      );
      return seeing.map(({ name }) => [name, path] as const);
    });
    return new Map(pairs);
  }
}

/** The parameters leave out how a host is logged in to, since that changes no figure. */
function listHds(hds: readonly Named[], { places, definitions }: Definitions): Hd[] {
  const items = new Map(
    definitions
      .filter(({ section }) => section === 'hd')
      .flatMap((definition) => definition.items.map((item) => [spanKey(item.span), item] as const)),
  );
  const settings = new Map(
    places.filter(({ section }) => section === 'hd').map((place) => [place.name, place.settings]),
  );
  return hds.map(({ name, system, jvms }) => {
    const textOf = (key: string): string | undefined => {
      const span = settings.get(name)?.[key];
      const item = span && items.get(spanKey(span));
      return item && unescapeWords(item)[0];
    };
    return {
      name,
      system: String(system),
      isTarget: /^(localhost|127\.0\.0\.1)$/.test(String(system)),
      user: textOf('user'),
      shell: textOf('shell'),
      vdbench: textOf('vdbench'),
      master: textOf('master'),
      jvms: jvms === undefined ? undefined : Number(jvms),
    };
  });
}

/** A copy that `count=` makes has the span of its stem, and so have a host marker's definitions. */
function indexHostItems({ places, definitions }: Definitions): (sd: string) => FlatItem[] {
  const sds = definitions.filter(({ section }) => section === 'sd');
  const bySpan = groupBy(sds, ({ items }) => spanKey(items[0]?.span));
  const spans = new Map(
    places.filter(({ section }) => section === 'sd').map(({ name, span }) => [name, span]),
  );
  return (sd) => {
    const stems = bySpan.get(spanKey(spans.get(sd))) ?? [];
    return findStem(sd, stems)?.items.filter(({ key }) => key === 'host') ?? [];
  };
}

/** Of the definitions of one line, the one that has this name, or that `count=` numbers into it. */
function findStem(name: string, stems: readonly FlatDefinition[]): FlatDefinition | undefined {
  const isNumbered = (stem: FlatDefinition): boolean => {
    const [head = '', tail = ''] = stem.name.split(/\*|%\d*[dx]/);
    const number = name.slice(head.length, name.length - tail.length);
    return name.startsWith(head) && name.endsWith(tail) && /^[\da-f]+$/.test(number);
  };
  const numbered = stems.filter(isNumbered).toSorted((a, b) => b.name.length - a.name.length);
  return stems.find((stem) => stem.name === name) ?? numbered[0] ?? stems[0];
}

export function assignHosts(parameters: Parameters, placement: Placement): Assignment[] {
  return assignThreads(listAssignments(parameters, placement), placement);
}

export function hostWorkKey(parameters: Parameters, host: string): string {
  const { sds, wds, fsds = [], fwds = [] } = parameters;
  // The hosts of an sd share its threads, so 8 on three hosts are 3, 3 and 2.
  const plan = { places: [], definitions: [] };
  const threads = assignHosts(parameters, new Placement({ plan, runs: [{ parameters }] }))
    .filter(({ hd }) => hd === host)
    .map(({ sd }) => sd.threads);
  const isHere = (entry: Named): boolean =>
    entry.host === undefined || [entry.host].flat().includes(host);
  const workloads: readonly Named[] = [...wds, ...fwds];
  const storage: readonly Named[] = [...sds, ...fsds];
  const tasks = workloads.filter(isHere).flatMap((workload) => {
    const { name: _name, host: _host, sds: raw, fsds: trees, ...settings } = workload;
    return storage
      .filter((entry) => isHere(entry) && [raw ?? trees].flat().includes(entry.name))
      .map((entry) => JSON.stringify([settings, entry.threads]));
  });
  return [...tasks.toSorted(), ...threads.toSorted((a, b) => a - b)].join();
}

/** Two hosts would each visit the same blocks, so only the first runs a sequential workload. */
function listAssignments({ wds, sds }: Parameters, placement: Placement): Assignment[] {
  return sds.flatMap((sd) => {
    const luns = placement.lunsOf(sd);
    return wds
      .filter((wd) => wd.sds.includes(sd.name))
      .flatMap((wd) => {
        const hds = placement.hostsOf(wd).filter((hd) => luns.has(hd));
        return hds.slice(0, wd.seekpct > 0 ? hds.length : 1).map((hd) => ({ wd, sd, hd }));
      });
  });
}

/** The threads go round the hosts, on from one sd to the next. A host without one does nothing. */
function assignThreads(pairs: readonly Assignment[], placement: Placement): Assignment[] {
  const bySd = [...groupBy(pairs, ({ sd }) => sd)];
  let turn = 0;
  return bySd
    .toSorted(([a], [b]) => (a.name < b.name ? -1 : 1))
    .flatMap(([sd, users]) => {
      const hds = placement.hds.filter(({ name }) => users.some(({ hd }) => hd === name));
      const first = turn;
      turn += sd.threads;
      return users.flatMap((pair) => {
        const position = hds.findIndex(({ name }) => name === pair.hd);
        const waits = (position - (first % hds.length) + hds.length) % hds.length;
        const threads = Math.ceil((sd.threads - waits) / hds.length);
        const lun = placement.lunsOf(sd).get(pair.hd) ?? sd.lun;
        return threads > 0 ? { ...pair, sd: { ...sd, lun, threads } } : [];
      });
    });
}
