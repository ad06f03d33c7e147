// The editor's History page: one point over its runs, with the levels between its changes.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { compact, latencyText, secondsText, throughputText } from '#common/numberText';
import type { HistoryChart, HistoryView, SeriesView } from '../model/historyView';
import type { FromHistoryPage } from '../model/messages';
import { Chart } from './charts/chart';
import { readoutText, type ChartLine, type ChartSpec } from './charts/spec';
import { Choice, Section } from './controls';
import { useRemembered } from './memory';
import { PageContext } from './state';

const AXIS_TEXTS: Readonly<Record<HistoryChart['figure'], (value: number) => string>> = {
  iops: compact,
  mibPerSec: throughputText,
  latencyMs: latencyText,
  latencyP99Ms: latencyText,
  elapsedSec: secondsText,
};

interface Props {
  readonly view: HistoryView;
  readonly send: (message: FromHistoryPage) => void;
}

export function HistoryPage({ view, send }: Props): VNode {
  const { title, summary, series, hostNote, poolsHosts } = view;
  const [key, choose] = useRemembered<string | undefined>('series', undefined);
  const shown = series.find((one) => one.key === key) ?? findFirstShown(series);
  const open = (id: string): void => send({ type: 'openRun', id });
  return (
    <PageContext.Provider value={{ kind: 'panel', open, select() {}, setLimit() {} }}>
      <header>
        <h1>{title}</h1>
        {series.length !== 1 && <p>{summary}</p>}
        {hostNote && <p>{hostNote}</p>}
      </header>
      <div class="controls">
        <Choice
          title="Point"
          options={series.map((one) => describeOption(one, series))}
          chosen={series.findIndex((one) => one === shown)}
          onChoose={(index) => choose(series[index]?.key)}
        />
        {(hostNote !== undefined || poolsHosts) && (
          <Choice
            title="Hosts"
            options={['separate', 'combined']}
            chosen={Number(poolsHosts)}
            onChoose={(index) => send({ type: 'pool', poolsHosts: index === 1 })}
          />
        )}
      </div>
      {shown && <SeriesDetail series={shown} open={open} />}
    </PageContext.Provider>
  );
}

/** Of the series that are still being added to, one that got worse, or else one that changed. */
function findFirstShown(all: readonly SeriesView[]): SeriesView | undefined {
  const current = [...new Map(all.map((series) => [series.title, series])).values()];
  return (
    current.find(({ tone }) => tone === 'worse') ?? current.find(({ tone }) => tone) ?? current[0]
  );
}

function describeOption(series: SeriesView, all: readonly SeriesView[]): string {
  const { title, runs, tone } = series;
  const hasNamesake = all.some((other) => other !== series && other.title === title);
  return readoutText(title, hasNamesake && `from ${runs[0]?.title}`, tone);
}

function SeriesDetail({ series, open }: { series: SeriesView; open: (id: string) => void }): VNode {
  const { title, tone, findings, setup, runs, charts } = series;
  const specs = useMemo(() => series.charts.map((chart) => toSpec(chart, series)), [series]);
  return (
    <>
      <section id="conclusion" class={tone} aria-label="Conclusion">
        <h2>{title}</h2>
        {findings.map((finding) => (
          <p>
            <span class="lead">{finding}</span>
          </p>
        ))}
        <p class="remark">{setup}</p>
      </section>
      <Section id="charts" title="Charts">
        {specs.map((spec) => (
          <Chart spec={spec} />
        ))}
        <p class="legend">
          A dashed line is the mean of the runs between two changes. ▼ marks the first run after a
          change. A hollow dot has a quality warning. Click a run to open its result.
        </p>
      </Section>
      <Section id="runs" title="Runs">
        <div class="scroller tall">
          <table class="data" aria-label="Runs">
            <thead>
              <tr>
                <th scope="col">Run</th>
                {charts.map((chart) => (
                  <th class="figure" scope="col">
                    {chart.title}
                  </th>
                ))}
                <th scope="col">Quality warnings</th>
              </tr>
            </thead>
            <tbody>
              {runs
                .map((run, index) => (
                  <tr key={run.id} onClick={() => open(run.id)}>
                    <td class="words">
                      <button>{`${index + 1}. ${run.title}`}</button>
                    </td>
                    {charts.map(({ texts }) => (
                      <td class="figure">{texts[index]}</td>
                    ))}
                    <td class="words mixed">{run.warnings}</td>
                  </tr>
                ))
                .toReversed()}
            </tbody>
          </table>
        </div>
      </Section>
    </>
  );
}

function toSpec(chart: HistoryChart, { runs }: SeriesView): ChartSpec {
  const { title, figure, values, texts, levels } = chart;
  const changes = new Set(levels.slice(1).map(({ from }) => from));
  const measured: ChartLine = {
    colour: 0,
    x: values.map((_, index) => index + 1),
    y: values,
    dots: runs.map(({ id, warnings }, index) => ({
      point: id,
      isMarked: changes.has(index),
      hasWarning: warnings !== '',
    })),
    describe: (index) => readoutText(runs[index]?.title, texts[index], runs[index]?.warnings),
  };
  const means = levels.map(({ from, mean, text }, index): ChartLine => ({
    colour: 1,
    isDashed: true,
    x: [from + 0.5, (levels[index + 1]?.from ?? values.length) + 0.5],
    y: [mean, mean],
    // Without dots, a line would take the pointer from the runs beside it.
    dots: [],
    describe: () => `mean ${text}`,
  }));
  const runNumber = (x: number): string =>
    Number.isInteger(x) && x >= 1 && x <= runs.length ? String(x) : '';
  return {
    title,
    x: { kind: 'linear', title: 'Run', text: runNumber },
    y: { kind: 'linear', text: AXIS_TEXTS[figure] },
    lines: [measured, ...means],
    height: 190,
  };
}
