import type { VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { counted } from '#common/words';
import type { LiveView, MeasuredView, PointView, ReportView } from '../model/view';
import { Swatch } from './charts/chart';
import { colourVariable } from './charts/spec';
import { Marks, Section } from './controls';
import { Distribution, OverTime } from './pointCharts';
import { PageContext } from './state';

/** All that is known of one point: its figures, its quality warnings and its charts. */
export function PointDetail({ point, view }: { point: PointView; view: ReportView }): VNode {
  const { sides, rate } = view;
  const { measured, title } = point;
  const { kind } = useContext(PageContext);
  const isOneSide = sides.length === 1;
  const nameOf = ({ side }: MeasuredView): string => (isOneSide ? '' : (sides[side]?.name ?? ''));
  const { series, histograms } = useMemo(() => {
    const styled = measured.map((entry) => ({
      ...entry,
      name: nameOf(entry),
      colour: entry.side,
      isDashed: !isOneSide && entry.side === 0,
    }));
    return {
      histograms: styled.filter(({ histogram }) => histogram.length > 0),
      series: styled.flatMap(({ series: all, firstDrawnRun, name, colour, isDashed }) =>
        all.map((trace, index) => {
          const run = all.length > 1 ? `run ${firstDrawnRun + index}` : '';
          return { ...trace, name: `${name} ${run}`.trim(), colour, isDashed };
        }),
      ),
    };
  }, [measured, sides]);
  const legend = [
    series.length === 0 && 'Its record has too few intervals for a chart over time.',
    series.length > measured.length && 'Each line over time is one run.',
    measured.some(({ firstDrawnRun }) => firstDrawnRun > 1) && 'Only the latest runs are drawn.',
    series.some(({ isThinned }) => isThinned) &&
      'Of each short stretch, the highest and lowest intervals are drawn.',
    histograms.length === 0 && 'Its record has no latency histogram.',
  ];

  return (
    <article class="point" aria-label={title} data-key={point.key}>
      <h3>{title}</h3>
      {measured.map((entry) => (
        <p class="source">
          {!isOneSide && <Swatch colour={entry.side} isDashed={entry.side === 0} />}
          {!isOneSide && <b>{nameOf(entry)} </b>}
          {entry.runs > 1 ? `Mean of ${counted(entry.runs, 'run')}` : 'One run'}, measured by{' '}
          {entry.source}. <Marks marks={entry.marks} />
        </p>
      ))}
      <Figures measured={measured} isOneSide={isOneSide} />
      {measured.flatMap((entry) =>
        entry.warnings.map(({ title: warning, evidence, remedy }) => (
          <div class="warning">
            <Marks marks={[warning]} /> {!isOneSide && <b>{nameOf(entry)}: </b>}
            {evidence}
            {remedy && (
              <p>
                <b>Remedy:</b> {remedy}
              </p>
            )}
          </div>
        )),
      )}
      {kind !== 'static' && (
        <>
          <div class="charts">
            <OverTime key={point.key} series={series} rate={rate} />
            <Distribution histograms={histograms} />
          </div>
          <p class="legend">
            {legend.map((sentence) => sentence && <span>{sentence}</span>)}
            {series.length > 0 && (
              <span class="screen">
                Drag or press + to zoom, and double-click or press − to go back.
              </span>
            )}
          </p>
        </>
      )}
    </article>
  );
}

export function Live({ live, rate }: { live: LiveView; rate: string }): VNode {
  const { progress, source, trace } = live;
  const series = useMemo(() => [{ ...trace, name: '', colour: 0, isDashed: false }], [trace]);
  return (
    <Section id="live" title="Now running">
      <p class="progress">{progress}</p>
      <div class="charts">
        <OverTime series={series} rate={rate} isLive />
      </div>
      <p class="legend">Measured by {source}.</p>
    </Section>
  );
}

/** A list and not a table, so that it wraps in a narrow panel. Each side has its colour. */
function Figures(props: { measured: readonly MeasuredView[]; isOneSide: boolean }): VNode {
  const { measured, isOneSide } = props;
  const titles = new Set(measured.flatMap(({ figures }) => figures.map(({ title }) => title)));
  return (
    <dl class={isOneSide ? 'figures' : 'figures sided'}>
      {[...titles].map((title) => (
        <div>
          <dt>{title}</dt>
          {measured.map(({ side, figures }) => (
            <dd style={{ borderColor: `var(${colourVariable(side)})` }}>
              {figures.find((figure) => figure.title === title)?.text ?? '–'}
            </dd>
          ))}
        </div>
      ))}
    </dl>
  );
}
