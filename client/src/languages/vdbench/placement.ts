// Which host of a profile does what, by Vdbench's rules. It is pure.
import type { Span } from '#common/span';
import { groupBy } from '#common/lists';
import type { FlatItem, Named, Plan, Run, SdParameters } from '#common/plan';
import { spanKey, readWords } from './spelling';

type Definitions = Pick<Plan, 'places' | 'definitions'>;
type Parameterized = Pick<Run, 'parameters'>;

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
export interface HostPath {
  readonly hd: string;
  readonly storage: string;
  readonly path: string;
}

export class Placement {
  /** In the profile's order. None, for a profile that says nothing of hosts. */
  readonly hds: readonly Hd[];
  readonly #hostItems: (sd: string) => FlatItem[];
  readonly #luns = new Map<string, ReadonlyMap<string, string>>();

  constructor({ plan, runs }: { plan: Definitions; runs: readonly Parameterized[] }) {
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
    const spots = runs.flatMap((run) => [...this.#lunsIn(run), ...this.#anchorsIn(run)]);
    return [...new Map(spots.map((spot) => [`${spot.hd} ${spot.storage}`, spot])).values()];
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
    const own = this.#hostItems(sd.name).map(readWords);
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
      const span: Span | undefined = settings.get(name)?.[key];
      const item = span && items.get(spanKey(span));
      return item && readWords(item)[0];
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
function findStem<T extends { readonly name: string }>(
  name: string,
  stems: readonly T[],
): T | undefined {
  const parts = (stem: T): string[] => stem.name.split(/\*|%\d*[dx]/);
  const isNumbered = (stem: T): boolean => {
    const [head = '', tail = ''] = parts(stem);
    const number = name.slice(head.length, name.length - tail.length);
    return name.startsWith(head) && name.endsWith(tail) && /^[\da-f]+$/.test(number);
  };
  const numbered = stems.filter(isNumbered).toSorted((a, b) => b.name.length - a.name.length);
  return stems.find((stem) => stem.name === name) ?? numbered[0] ?? stems[0];
}

function matches(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : pattern === name;
}
