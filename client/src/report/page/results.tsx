// The two pages that are made of a view: the editor's panel, and a report.
import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { FromPage, LiveView, MeasuredView, View } from '../model/view';
import { Choosing, type Chosen } from './choosing';
import { Header, Lead } from './conclusion';
import { Choice, Section } from './controls';
import { ExhibitView } from './exhibit';
import { Live, PointDetail } from './point';
import { Caveats, Regressions, Setup } from './sections';
import { Sheets, SortableSheet } from './sheet';
import { Sweep } from './sweep';

/** Up to this many points, a report has the charts of each. */
const FEW_POINTS = 6;

interface PanelProps {
  readonly view: View;
  readonly send: (message: FromPage) => void;
  readonly live: LiveView | undefined;
}

export function PanelPage({ view, live, send }: PanelProps): VNode {
  const { points, sheets, comparison } = view;
  const choosing = useChoosing(view, (point) => send({ type: 'open', point }));
  const point = points.find(({ key }) => key === choosing.selected);
  const isAlone = !comparison && view.exhibits.length === 0;
  return (
    <Choosing.Provider value={choosing}>
      <Header view={view}>
        <button class="button" onClick={() => send({ type: 'save' })}>
          Save Report
        </button>
      </Header>
      {live && <Live live={live} rate={view.rate} />}
      {(!live || points.length > 0) && <Lead conclusion={view.conclusion} />}
      <div class={points.length > 1 ? 'columns' : isAlone ? 'point-first' : ''}>
        <div>
          <Charts view={view} onLimit={(ms) => send({ type: 'limit', ms })} />
          {comparison && <Regressions comparison={comparison} />}
          {sheets.length > 0 && (
            <Section id="points" title="All points">
              <Sheets sheets={sheets} />
            </Section>
          )}
        </div>
        {point && (
          <Section id="point" title="Selected point">
            <PointDetail point={point} view={view} />
          </Section>
        )}
      </div>
      <Caveats caveats={view.caveats} />
      <Setup view={view} />
    </Choosing.Provider>
  );
}

export function ReportPage({ view }: { view: View }): VNode {
  const { points, sheets, comparison } = view;
  const choosing = useChoosing(view, (key) => {
    const details = [...document.querySelectorAll<HTMLElement>('.point')];
    const own = details.find(({ dataset }) => dataset['key'] === key) ?? details[0];
    own?.scrollIntoView({ block: 'center' });
  });
  const table = sheets.length > 0 && (
    <Section id="points" title="All points">
      <Sheets sheets={sheets} />
    </Section>
  );
  // A short table belongs with the conclusion, and a long one in the appendix.
  const isShort = points.length <= FEW_POINTS && !comparison && view.exhibits.length === 0;
  return (
    <Choosing.Provider value={choosing}>
      <Header view={view} />
      <Lead conclusion={view.conclusion} />
      <p class="legend">{view.glossary}</p>
      {isShort && table}
      <Charts view={view} />
      <Details view={view} />
      {comparison && <Regressions comparison={comparison} />}
      <Caveats caveats={view.caveats} />
      <Setup view={view} />
      {!isShort && table}
    </Choosing.Provider>
  );
}

/** `onLimit` is for the panel, which hands the limit on to a report. */
function Charts(props: { view: View; onLimit?: (ms: number | undefined) => void }): VNode | null {
  const { view, onLimit } = props;
  const { sweeps, exhibits, comparison } = view;
  const [limitMs, setLimitMs] = useState(view.latencyLimitMs);
  const repeated = comparison?.repeated.rows.length ? comparison.repeated : undefined;
  if (sweeps.length + exhibits.length === 0 && !repeated) return null;
  return (
    <Section id="charts" title={sweeps.length > 0 || repeated ? 'Charts' : 'Figures'}>
      {repeated && (
        <figure>
          <figcaption>{repeated.title}</figcaption>
          <SortableSheet sheet={repeated} />
        </figure>
      )}
      {exhibits.map((exhibit) => (
        <ExhibitView exhibit={exhibit} />
      ))}
      {sweeps.map((sweep) => (
        <Sweep
          key={sweep.title}
          view={view}
          sweep={sweep}
          isReport={!onLimit}
          limitMs={limitMs}
          onLimit={(ms) => {
            setLimitMs(ms);
            onLimit?.(ms);
          }}
        />
      ))}
    </Section>
  );
}

function Details({ view }: { view: View }): VNode | null {
  const { points } = view;
  const { selected, select } = useContext(Choosing);
  const isFew = points.length <= FEW_POINTS;
  const hasMore = ({ traces, histogram, verdicts }: MeasuredView): boolean =>
    traces.length + histogram.length + verdicts.length > 0;
  if (!points.some(({ measured }) => measured.some(hasMore))) return null;
  const shown = points.filter(({ key }) => isFew || key === selected);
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

function useChoosing({ first, points }: View, onOpen: (point: string) => void): Chosen {
  const [chosen, select] = useState<string | undefined>(undefined);
  return {
    selected: points.some(({ key }) => key === chosen) ? chosen : first,
    select,
    open(point) {
      select(point);
      onOpen(point);
    },
  };
}
