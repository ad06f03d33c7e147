// The sections of a page that have no charts.
import type { RenderableProps, VNode } from 'preact';
import { grouped } from '#common/words';
import type { ComparisonView, Conclusion, NoteGroup, ReportView } from '../model/view';
import { sideStyle } from './charts/spec';
import { PlainTable, Remedy, Section, SourceLine } from './controls';
import { CaptionedTable, SortableTable } from './dataTable';

export function Header({ view, children }: RenderableProps<{ view: ReportView }>): VNode {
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

export function ConclusionSection({ conclusion }: { conclusion: Conclusion }): VNode {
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

export function Regressions({ comparison }: { comparison: ComparisonView }): VNode {
  const { summary, regressions, suspects } = comparison;
  return (
    <Section id="regressions" title="Regressions">
      <p>{summary}</p>
      {regressions.rows.length > 0 && <SortableTable table={regressions} />}
      <CaptionedTable table={suspects} />
    </Section>
  );
}

export function Notes({ noteGroups }: { noteGroups: readonly NoteGroup[] }): VNode {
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

export function Setup({ view: { setup, profiles } }: { view: ReportView }): VNode {
  return (
    <>
      <Section id="setup" title="Set-up">
        <PlainTable table={setup} />
      </Section>
      <Section id="profile" title="Profile">
        {profiles.length === 0 && <p>No profile was kept with these results.</p>}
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
