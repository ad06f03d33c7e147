// What follows the charts, in the order in which a reader needs it.
import type { VNode } from 'preact';
import type { Caveat, ComparisonView, View } from '../model/view';
import { PlainTable, Section } from './controls';
import { SortableSheet } from './sheet';

export function Regressions({ comparison }: { comparison: ComparisonView }): VNode {
  const { summary, regressions, suspects } = comparison;
  return (
    <Section id="regressions" title="Regressions">
      <p>{summary}</p>
      {regressions.rows.length > 0 && <SortableSheet sheet={regressions} />}
      {suspects.rows.length > 0 && (
        <figure>
          <figcaption>{suspects.title}</figcaption>
          <SortableSheet sheet={suspects} />
        </figure>
      )}
    </Section>
  );
}

export function Caveats({ caveats }: { caveats: readonly Caveat[] }): VNode {
  return (
    <Section id="caveats" title="Caveats">
      {caveats.length === 0 && <p>No caveats were recorded.</p>}
      {caveats.map(({ title, items, remedies = [] }) => (
        <div class="caveat">
          <h3>{title}</h3>
          <ul>
            {items.map((item) => (
              <li>{item}</li>
            ))}
          </ul>
          {remedies.map((remedy) => (
            <p>
              <b>Remedy:</b> {remedy}
            </p>
          ))}
        </div>
      ))}
    </Section>
  );
}

export function Setup({ view: { setup, profiles } }: { view: View }): VNode {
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
