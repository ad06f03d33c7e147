// The answers to a profile's directives, with the charts of rounds and of trials.
import type { VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { compact, latencyText } from '#common/numberText';
import { STEADY_WINDOW } from '#common/plan/directives';
import type { AnswerSection, RoundsChart, TrialsChart } from '../model/view';
import { Chart } from './charts/chart';
import { kindFor } from './charts/scales';
import { readoutText, type ChartLine, type ChartSpec } from './charts/spec';
import { PlainTable, Section } from './controls';
import { PageContext } from './state';

const ROUNDS_LEGEND = `The last ${STEADY_WINDOW} rounds are shaded. They are steady if they all lie between the dashed lines, and if their trend (the straight line) rises or falls by at most 10%. The distance between the dashed lines is 20% of their mean.`;

const TRIALS_LEGEND =
  'Each dot is a trial: a run at one fixed rate. A filled dot passed. A hollow dot did not: the table gives the reason. ▼ marks the highest rate that passed. The dotted line is the latency limit.';

/** `lead` is the conclusion, which is not said twice. */
export function Answers(props: { answers: readonly AnswerSection[]; lead: string }): VNode | null {
  if (props.answers.length === 0) return null;
  return (
    <Section id="answers" title="Answers">
      {props.answers.map((section) => (
        <AnswerPart section={section} isSaid={section.text === props.lead} />
      ))}
    </Section>
  );
}

function AnswerPart({ section, isSaid }: { section: AnswerSection; isSaid: boolean }): VNode {
  const { title, text, table, tones, rounds, trials } = section;
  const { kind } = useContext(PageContext);
  const specs = useMemo(
    () => [...(rounds ?? []).map(buildRoundsChart), ...(trials ?? []).map(buildTrialsChart)],
    [rounds, trials],
  );
  return (
    <article class="answer" aria-label={title}>
      <h3>{title}</h3>
      {!isSaid && <p>{text}</p>}
      {specs.length > 0 && kind !== 'static' && (
        <>
          <div class="charts">
            {specs.map((spec) => (
              <Chart key={spec.title} spec={spec} />
            ))}
          </div>
          <p class="legend">{rounds ? ROUNDS_LEGEND : TRIALS_LEGEND}</p>
        </>
      )}
      {table.rows.length > 0 && <PlainTable table={table} tones={tones} />}
    </article>
  );
}

function buildRoundsChart({ title, values, window }: RoundsChart): ChartSpec {
  const last = values.length;
  const ends = [last - STEADY_WINDOW + 1, last] as const;
  const measured: ChartLine = {
    colour: 0,
    x: values.map((_, index) => index + 1),
    y: values,
    dots: values.map(() => ({})),
    describe: (index) => readoutText(`round ${index + 1}`, compact(values[index] ?? 0)),
  };
  const straight = (name: string, y: readonly number[], isDashed: boolean): ChartLine => ({
    colour: isDashed ? 7 : 1,
    isDashed,
    x: ends,
    y,
    describe: (index) => readoutText(name, compact(y[index] ?? 0)),
  });
  const guides: ChartLine[] = [];
  if (window) {
    const { mean, slopePct } = window;
    const inside = values.slice(-STEADY_WINDOW);
    // Centred on the range and not on the mean, the limits hold all five exactly if the range passes.
    const middle = (Math.min(...inside) + Math.max(...inside)) / 2;
    const [low, high] = [middle - mean / 10, middle + mean / 10];
    const half = (mean * slopePct) / 200;
    guides.push(
      straight('upper limit', [high, high], true),
      straight('lower limit', [low, low], true),
      straight('trend', [mean - half, mean + half], false),
    );
  }
  return {
    title,
    height: 200,
    x: {
      kind: 'linear',
      title: 'Round',
      text: (x) => (Number.isInteger(x) && x > 0 ? String(x) : ''),
    },
    y: { kind: 'linear', text: compact },
    lines: [measured, ...guides],
    window: window && [ends[0] - 0.4, ends[1] + 0.4],
  };
}

function buildTrialsChart({ title, limitMs, trials }: TrialsChart): ChartSpec {
  const lines = [true, false].map((passes): ChartLine => {
    const own = trials
      .filter(({ passed }) => passed === passes)
      .toSorted((a, b) => a.iops - b.iops);
    return {
      colour: passes ? 2 : 1,
      hasOnlyDots: true,
      x: own.map(({ iops }) => iops),
      y: own.map(({ ms }) => ms),
      dots: own.map(({ isAnswer }) => ({ isMarked: isAnswer, hasWarning: !passes })),
      describe(index) {
        const { number = 0, iops = 0, ms = 0 } = own[index] ?? {};
        return readoutText(
          `trial ${number}`,
          compact(iops),
          latencyText(ms),
          passes ? 'passed' : 'failed',
        );
      },
    };
  });
  const heights = [...trials.map(({ ms }) => ms), ...(limitMs === undefined ? [] : [limitMs])];
  return {
    title,
    height: 220,
    x: { kind: 'linear', text: compact },
    y: { kind: kindFor(heights, 10), text: compact },
    lines: lines.filter(({ x }) => x.length > 0),
    limit: limitMs,
    showsLimit: true,
  };
}
