import type { RenderableProps, VNode } from 'preact';
import { useContext, useId } from 'preact/hooks';
import type { Table } from '#common/table';
import { cssColour, type LineStyle } from './charts/spec';
import { PageContext } from './state';

const MOST_SIDE_BY_SIDE = 6;

interface ChoiceProps {
  readonly title: string;
  readonly options: readonly string[];
  readonly chosen: number;
  readonly onChoose: (index: number) => void;
}

/** Renders nothing where there is no choice, or no script to make it. */
export function Choice({ title, options, chosen, onChoose }: ChoiceProps): VNode | null {
  const name = useId();
  const { kind } = useContext(PageContext);
  if (options.length < 2 || kind === 'static') return null;
  if (options.length > MOST_SIDE_BY_SIDE || options.join('').length > 60) {
    return (
      <label class="choice">
        <span>{title}</span>
        <select onChange={({ currentTarget }) => onChoose(currentTarget.selectedIndex)}>
          {options.map((option, index) => (
            <option selected={index === chosen}>{option}</option>
          ))}
        </select>
      </label>
    );
  }
  return (
    <div class="choice" role="radiogroup" aria-label={title}>
      <span>{title}</span>
      <div class="segments">
        {options.map((option, index) => (
          <label>
            <input
              type="radio"
              name={name}
              checked={index === chosen}
              onChange={() => onChoose(index)}
            />
            <span>{option}</span>
          </label>
        ))}
      </div>
    </div>
  );
}

export function Section(props: RenderableProps<{ id: string; title: string }>): VNode {
  return (
    <section id={props.id} aria-label={props.title}>
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}

/** `tones` colour the first cell of each row. */
export function PlainTable({ table, tones }: { table: Table; tones?: readonly string[] }): VNode {
  const { header, rows, firstFigure } = table;
  const kind = (column: number): string => (column < firstFigure ? 'words' : 'figure');
  return (
    <div class="scroller">
      <table class="plain">
        {header.some(Boolean) && (
          <thead>
            <tr>
              {header.map((title, column) => (
                <th class={kind(column)} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>
          {rows.map((row, index) => (
            <tr class={tones?.[index] && `toned ${tones[index]}`}>
              {row.map((cell, column) => (
                <td class={kind(column)}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Swatch({ colour, isDashed }: { colour: number; isDashed?: boolean }): VNode {
  return (
    <span class={isDashed ? 'swatch dashed' : 'swatch'} style={{ color: cssColour(colour) }} />
  );
}

/** Says what measured one side. */
export function SourceLine(
  props: RenderableProps<{ style: LineStyle; marks: readonly string[] }>,
): VNode {
  const { style, marks, children } = props;
  return (
    <p class="source">
      {style.name && <Swatch {...style} />}
      {style.name && <b>{style.name} </b>}
      {children}{' '}
      {marks.map((mark) => (
        <span class="mark">{mark}</span>
      ))}
    </p>
  );
}

export function Remedy({ text }: { text: string }): VNode {
  return (
    <p>
      <b>What to do:</b> {text}
    </p>
  );
}
