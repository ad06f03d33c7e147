import type { VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { counted } from '#common/words';
import type { LiveView, MeasuredView, PointView, ReportView } from '../model/view';
import { colourVariable, sideStyle } from './charts/spec';
import { Marks, Remedy, Section, SourceLine } from './controls';
import { Distribution, OverTime } from './pointCharts';
import { PageContext } from './state';

/** The figures, the quality warnings and the charts of one point. */
export function PointDetail({ point, view }: { point: PointView; view: ReportView }): VNode {
  const { sides, rate } = view;
  const { measured, title } = point;
  const { kind } = useContext(PageContext);
  const { styled, series, histograms } = useMemo(() => {
    const all = measured.map((entry) => ({ ...entry, style: sideStyle(sides, entry.side) }));
    return {
      styled: all,
      histograms: all.flatMap(({ histogram, style }) =>
        histogram[0] ? { ...style, histogram } : [],
      ),
      series: all.flatMap(({ series: own, firstDrawnRun, style }) =>
        own.map((one, index) => {
          const run = own.length > 1 ? `run ${firstDrawnRun + index}` : '';
          return { ...one, ...style, name: `${style.name} ${run}`.trim() };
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
      {styled.map(({ style, runs, source, marks }) => (
        <SourceLine style={style} marks={marks}>
          {runs > 1 ? `Mean of ${counted(runs, 'run')}` : 'One run'}, measured by {source}.
        </SourceLine>
      ))}
      <Figures measured={measured} isOneSide={sides.length === 1} />
      {styled.flatMap(({ style, warnings }) =>
        warnings.map(({ title: warning, evidence, remedy }) => (
          <div class="warning">
            <Marks marks={[warning]} /> {style.name && <b>{style.name}: </b>}
            {evidence}
            {remedy && <Remedy text={remedy} />}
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
  const { progress, source, series: drawn } = live;
  const series = useMemo(() => [{ ...drawn, name: '', colour: 0 }], [drawn]);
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
