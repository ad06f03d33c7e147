// Shows the selected point at the bottom of the panel while its own section is out of sight.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PointView, ReportView } from '../model/view';
import { sideStyle } from './charts/spec';
import { Swatch } from './controls';
import { useRemembered } from './memory';
import { PointDetail } from './point';

/** The rate, the throughput and the mean latency come first. */
const MAIN_FIGURES = 3;

export function SelectionBar(props: { point: PointView; view: ReportView }): VNode | null {
  const { point, view } = props;
  const [isOpen, setOpen] = useRemembered('details', false);
  if (!useIsBelowWindow('point')) return null;
  return (
    <aside class={isOpen ? 'selection open' : 'selection'} aria-label="Selection">
      <button class="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? 'Hide Details' : 'Show Details'}
      </button>
      {isOpen ? (
        <PointDetail point={point} view={view} />
      ) : (
        <div aria-live="polite">
          <b>{point.title}</b>
          {point.measured.map(({ side, figures, warnings }) => (
            <p>
              {view.sides.length > 1 && <Swatch {...sideStyle(view.sides, side)} />}
              {view.sides.length > 1 && `${view.sides[side]?.name}: `}
              {figures.slice(0, MAIN_FIGURES).map(({ title, text }) => (
                <span class="figure">
                  <small>{title}</small> {text}
                </span>
              ))}
              {warnings.map(({ title }) => (
                <span class="mark">{title}</span>
              ))}
            </p>
          ))}
        </div>
      )}
    </aside>
  );
}

/** Whether an element begins too far down to be read. */
function useIsBelowWindow(id: string): boolean {
  const [isBelow, setBelow] = useState(false);
  useEffect(() => {
    const element = document.getElementById(id);
    if (!element) return undefined;
    const check = (): void => setBelow(element.getBoundingClientRect().top > innerHeight - 160);
    const resizes = new ResizeObserver(check);
    resizes.observe(document.body);
    addEventListener('scroll', check);
    addEventListener('resize', check);
    return () => {
      resizes.disconnect();
      removeEventListener('scroll', check);
      removeEventListener('resize', check);
    };
  }, [id]);
  return isBelow;
}
