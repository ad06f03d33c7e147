import type { ComponentChildren, VNode } from 'preact';
import { grouped } from '#common/words';
import type { Conclusion, View } from '../model/view';
import { Swatch } from './charts/chart';
import { Marks } from './controls';

export function Header({ view, children }: { view: View; children?: ComponentChildren }): VNode {
  const { title, sides } = view;
  return (
    <header>
      <div class="heading">
        <h1>{title}</h1>
        {children}
      </div>
      {sides.map(({ name, letter, source, when, marks }, index) => (
        <p class="source">
          {sides.length > 1 && <Swatch colour={index} isDashed={index === 0} />}
          {sides.length > 1 && <b>{letter ? `${letter}: ${name}` : name} </b>}
          Measured by {source}, {when}. <Marks marks={marks} />
        </p>
      ))}
    </header>
  );
}

export function Lead({ conclusion }: { conclusion: Conclusion }): VNode {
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
