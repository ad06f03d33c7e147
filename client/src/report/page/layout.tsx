// The two layouts of a view: the editor's panel, and a saved report.
import type { VNode, RenderableProps } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { FromPage } from '../model/messages';
import type {
  LiveView,
  MeasuredView,
  ReportView,
  ComparisonView,
  Conclusion,
  NoteGroup,
} from '../model/view';
import { Answers } from './answers';
import { Benchmark } from './benchmark';
import { Choice, Section, PlainTable, Remedy, SourceLine } from './controls';
import { CaptionedTable, PointTables, SortableTable } from './dataTable';
import { useRemembered } from './memory';
import { SelectionBar } from './selectionBar';
import { Live, PointDetail } from './point';
import { PageContext, type PageState } from './state';
import { Sweep } from './sweep';
import { grouped } from '#common/words';
import { sideStyle } from './charts/spec';

/** Up to this many points, a report has the charts of each. */
const FEW_POINTS = 6;

interface PanelProps {
  readonly view: ReportView;
  readonly send: (message: FromPage) => void;
  readonly live: LiveView | undefined;
}

export function PanelPage({ view, live, send }: PanelProps): VNode {
  const { points, comparison } = view;
  const state = usePageState('panel', view, send);
  const point = points.find(({ key }) => key === state.selected);
  const isAlone = !comparison && view.benchmarks.length === 0;
  return (
    <PageContext.Provider value={state}>
      <Header view={view}>
        <div class="actions">
          {view.sides.length === 2 && (
            <button
              class="button"
              title="Exchange the two sides. Changes are given from the first side to the second."
              onClick={() => send({ type: 'swap' })}
            >
              Swap Sides
            </button>
          )}
          <button class="button" onClick={() => send({ type: 'save' })}>
            Save Report
          </button>
        </div>
      </Header>
      {live && <Live live={live} rate={view.rate} />}
      {(!live || points.length > 0) && <ConclusionSection conclusion={view.conclusion} />}
      <Answers answers={view.answers} lead={view.conclusion.text} />
      {!comparison && <Datasheet view={view} />}
      <div class={points.length > 1 ? 'columns' : isAlone ? 'point-first' : ''}>
        <div>
          <Charts view={view} />
          {view.sweeps.length > 0 && <p class="legend glossary">{view.glossary}</p>}
          {comparison && <Regressions comparison={comparison} />}
          <PointTables tables={view.tables} />
          {comparison && <Datasheet view={view} />}
        </div>
        {point && (
          <Section id="point" title="Selected point">
            <PointDetail point={point} view={view} />
          </Section>
        )}
      </div>
      <Notes noteGroups={view.noteGroups} />
      <Setup view={view} />
      {point && state.hasChosen && <SelectionBar point={point} view={view} />}
    </PageContext.Provider>
  );
}

export function ReportPage({ view, kind }: { view: ReportView; kind: 'report' | 'static' }): VNode {
  const { points, comparison } = view;
  const state = usePageState(kind, view, (message) => {
    if (message.type !== 'open') return;
    const details = [...document.querySelectorAll<HTMLElement>('.point')];
    const own = details.find(({ dataset }) => dataset['key'] === message.point) ?? details[0];
    own?.scrollIntoView({ block: 'center' });
  });
  // A short table belongs with the conclusion, and a long one in the appendix.
  const isShort =
    points.length <= FEW_POINTS && !comparison && !view.datasheet && view.benchmarks.length === 0;
  return (
    <PageContext.Provider value={state}>
      <Header view={view} />
      <ConclusionSection conclusion={view.conclusion} />
      <p class="legend">{view.glossary}</p>
      <Answers answers={view.answers} lead={view.conclusion.text} />
      {kind === 'static' && <p class="legend">Open this file in a browser to see its charts.</p>}
      {!comparison && <Datasheet view={view} />}
      {isShort && <PointTables tables={view.tables} />}
      <Charts view={view} />
      <Details view={view} />
      {comparison && <Regressions comparison={comparison} />}
      {comparison && <Datasheet view={view} />}
      <Notes noteGroups={view.noteGroups} />
      <Setup view={view} />
      {!isShort && <PointTables tables={view.tables} />}
    </PageContext.Provider>
  );
}

function Datasheet({ view: { datasheet } }: { view: ReportView }): VNode | null {
  if (!datasheet) return null;
  return (
    <Section id="datasheet" title="Datasheet">
      <SortableTable table={datasheet.table} />
      <p class="legend">{datasheet.legend}</p>
    </Section>
  );
}

function Charts({ view }: { view: ReportView }): VNode | null {
  const { sweeps, benchmarks, comparison } = view;
  const hasCharts = sweeps.length > 0 || Boolean(comparison?.repeated.rows.length);
  if (!hasCharts && benchmarks.length === 0) return null;
  return (
    <Section id="charts" title={hasCharts ? 'Charts' : 'Figures'}>
      {comparison && <CaptionedTable table={comparison.repeated} />}
      {benchmarks.map((section) => (
        <Benchmark section={section} />
      ))}
      {sweeps.map((sweep) => (
        <Sweep key={sweep.title} view={view} sweep={sweep} />
      ))}
    </Section>
  );
}

function Details({ view }: { view: ReportView }): VNode | null {
  const { points } = view;
  const { selected, select } = useContext(PageContext);
  const isFew = points.length <= FEW_POINTS;
  const shown = points.filter(({ key }) => isFew || key === selected);
  const hasMore = ({ series, histogram, warnings }: MeasuredView): boolean =>
    series.length + histogram.length + warnings.length > 0;
  if (shown.length === 0 || !points.some(({ measured }) => measured.some(hasMore))) return null;
  return (
    <Section id="point" title={isFew ? 'In detail' : 'One point in detail'}>
      {!isFew && (
        <div class="controls">
          <Choice
            title="Point"
            options={points.map(({ title }) => title)}
            chosen={points.findIndex(({ key }) => key === selected)}
            onChoose={(index) => select(points[index]?.key ?? '')}
          />
        </div>
      )}
      {shown.map((point) => (
        <PointDetail point={point} view={view} />
      ))}
    </Section>
  );
}

function usePageState(
  kind: PageState['kind'],
  { first, points, latencyLimitMs }: ReportView,
  notify: (message: FromPage) => void,
): PageState & { readonly hasChosen: boolean } {
  const [chosen, select] = useRemembered<string | undefined>('point', undefined);
  const [limitMs, setLimitMs] = useRemembered('limit', latencyLimitMs);
  const setLimit = (ms: number | undefined): void => {
    setLimitMs(ms);
    notify({ type: 'limit', ms });
  };
  // The first limit is either the page's from before a reload or the editor's, and both need it.
  useEffect(() => {
    if (limitMs !== undefined) setLimit(limitMs);
  }, []);
  const selected = points.some(({ key }) => key === chosen) ? chosen : first;
  return {
    kind,
    hasChosen: chosen !== undefined,
    selected: kind === 'static' ? undefined : selected,
    select,
    open(point) {
      select(point);
      notify({ type: 'open', point });
    },
    limitMs,
    setLimit,
  };
}

function Header({ view, children }: RenderableProps<{ view: ReportView }>): VNode {
  const { title, sides } = view;
  const named = sides.map(({ name, letter }) => ({ name: letter ? `${letter}: ${name}` : name }));
  return (
    <header>
      <div class="heading">
        <h1>{title}</h1>
        {children}
      </div>
      {sides.map(({ source, when, marks }, side) => (
        <SourceLine style={sideStyle(named, side)} marks={marks}>
          Measured by {source}, {when}.
        </SourceLine>
      ))}
    </header>
  );
}

function ConclusionSection({ conclusion }: { conclusion: Conclusion }): VNode {
  const { text, tone, tiles, tally, remarks } = conclusion;
  const [first = ''] = text.split(/(?<=\.) (?=[A-Z])/);
  return (
    <section id="conclusion" class={tone} aria-label="Conclusion">
      <h2>Conclusion</h2>
      <p>
        <span class="lead">{first}</span> {text.slice(first.length + 1)}
      </p>
      {tally.length > 0 && (
        <>
          <div class="tally" aria-hidden="true">
            {tally.map((part) => (
              <span class={part.tone} style={{ flexGrow: part.count }} />
            ))}
          </div>
          <p class="counts">
            {tally.map((part) => (
              <span class={part.tone}>
                <b>{grouped(part.count)}</b> {part.title}
              </span>
            ))}
          </p>
        </>
      )}
      {tiles.length > 0 && (
        <dl class="tiles">
          {tiles.map(({ title, figure, detail, tone: own }) => (
            <div class={own}>
              <dt>{title}</dt>
              <dd>
                <b>{figure}</b>
                <small>{detail}</small>
              </dd>
            </div>
          ))}
        </dl>
      )}
      {remarks.map((remark) => (
        <p class="remark">{remark}</p>
      ))}
    </section>
  );
}

function Regressions({ comparison }: { comparison: ComparisonView }): VNode {
  const { summary, regressions, suspects } = comparison;
  return (
    <Section id="regressions" title="Regressions">
      <p>{summary}</p>
      {regressions.rows.length > 0 && <SortableTable table={regressions} />}
      <CaptionedTable table={suspects} />
    </Section>
  );
}

function Notes({ noteGroups }: { noteGroups: readonly NoteGroup[] }): VNode {
  return (
    <Section id="notes" title="Warnings and notes">
      {noteGroups.length === 0 && <p>There are no warnings or notes.</p>}
      {noteGroups.map(({ title, items, remedies = [] }) => (
        <div class="note-group">
          <h3>{title}</h3>
          <ul>
            {items.map((item) => (
              <li>{item}</li>
            ))}
          </ul>
          {remedies.map((remedy) => (
            <Remedy text={remedy} />
          ))}
        </div>
      ))}
    </Section>
  );
}

function Setup({ view: { setup, profiles } }: { view: ReportView }): VNode {
  return (
    <>
      <Section id="setup" title="Set-up">
        <PlainTable table={setup} />
      </Section>
      <Section id="profile" title="Profile">
        {profiles.length === 0 && <p>These results have no copy of a profile.</p>}
        {profiles.map(({ title, text }) => (
          <figure class="text">
            <figcaption>{title}</figcaption>
            <pre>{text}</pre>
          </figure>
        ))}
      </Section>
    </>
  );
}
