import type { VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import type { SweepPosition, SweepView, ReportView } from '../model/view';
import { PageContext } from './state';
import { Choice } from './controls';
import { Curves } from './curves';
import { useRemembered } from './memory';
import { HeatMaps } from './heatMap';
import { listPositions, sourcesText } from '../model/sweepText';

const ALL = 'all';

/** Paper has no selector, so a report begins with all slices, up to this many. */
const MOST_SLICES = 8;

export function Sweep({ view, sweep }: { view: ReportView; sweep: SweepView }): VNode {
  const { axes, maps, curves } = sweep;
  const [picked, setPicked] = useRemembered<SweepPosition>(`slice ${sweep.title}`, {});
  const [wanted, setWanted] = useRemembered<{ figure?: string; side?: number }>(
    `map ${sweep.title}`,
    {},
  );
  const { kind, selected } = useContext(PageContext);
  const further = axes.slice(2);
  const showsAll =
    kind === 'static' || (kind === 'report' && listPositions(further).length <= MOST_SLICES);
  // Until the user picks a slice, it is the one that has the selected point.
  const followed = maps.flatMap(({ cells }) => cells).find(({ point }) => point === selected)?.at;
  const valueOf = (name: string, [first = '']: readonly string[]): string =>
    picked[name] ?? (showsAll ? ALL : (followed?.[name] ?? first));
  const narrowed = further.map(({ name, values }) => {
    const value = valueOf(name, values);
    return { name, values: value === ALL ? values : [value] };
  });
  const slices = useMemo(() => listPositions(narrowed), [JSON.stringify(narrowed)]);

  const sides = [...new Set(maps.map(({ side }) => side))];
  const side = sides.includes(wanted.side) ? wanted.side : sides[0];
  const ofSide = maps.filter((map) => map.side === side);
  const map = ofSide.find(({ figure }) => figure === wanted.figure) ?? ofSide[0];
  const sources = view.sides.filter((_, index) => index === (side ?? index));
  return (
    <div class="sweep">
      <h3>{sweep.title}</h3>
      <div class="controls">
        {further.map(({ name, values }) => {
          const options = [...values, ALL];
          return (
            <Choice
              key={name}
              title={name}
              options={options}
              chosen={options.indexOf(valueOf(name, values))}
              onChoose={(index) => setPicked({ ...picked, [name]: options[index] ?? ALL })}
            />
          );
        })}
        <Choice
          title="Figure"
          options={ofSide.map(({ figure }) => figure)}
          chosen={ofSide.findIndex((other) => other === map)}
          onChoose={(index) => setWanted({ ...wanted, figure: ofSide[index]?.figure })}
        />
        <Choice
          title="Show"
          options={sides.map((index) => view.sides[index ?? -1]?.name ?? 'Change')}
          chosen={sides.indexOf(side)}
          onChoose={(index) => setWanted({ ...wanted, side: sides[index] })}
        />
      </div>
      {map && <HeatMaps map={map} axes={axes} slices={slices} source={sourcesText(sources)} />}
      {curves.length > 0 && <Curves view={view} curves={curves} slices={slices} />}
    </div>
  );
}
