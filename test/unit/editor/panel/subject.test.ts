import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { describeDeleted, parseSavedSubject, resolveSides } from '#editor/panel/subject';
import { toSavedSubject, toSubjectSide } from '#editor/panel/subject';
import { renderCsv } from '#report/export/csv';
import { buildReport } from '#report/model';
import { selectSides } from '#results/compare/sides';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';
import { planned } from '#test/support/records';
import { DIRECT, simulated } from '#test/support/simulated';

const ONE = planned(`${DIRECT}\nwd=w,sd=sd1\nrd=r,wd=w,iorate=max,elapsed=3`);
const NO_RUNS = new Map();

/** Each run is its IOPS, its label and further fields. All but the last `spare` are selected. */
function openComparison(runs, spare = 0) {
  const store = new Store(bench().folder);
  const ids = runs.map(([iops, label, fields]) => {
    const record = simulated(ONE, () => ({ iops }), fields);
    store.create(record, { sources: [], label });
    return record.id;
  });
  const { records } = store.list();
  const sides = selectSides(records.slice(spare).toReversed(), records).map(toSubjectSide);
  /** The names and the IOPS of A and B, which the panel and the saved files must agree on. */
  const show = () => {
    const current = resolveSides({ store, sides }, NO_RUNS);
    const model = buildReport({ sides: current, profiles: [] });
    const [a, b] = model.view.sides.map(({ name }) => name);
    expect(model.view.title).toBe(`${b} against ${a}`);
    expect(renderCsv(current, model)).toContain(`,${a},${b},`);
    const { iops } = model.comparison.points[0].changes;
    return [a, Math.round(iops.a), b, Math.round(iops.b)];
  };
  return {
    ids,
    subject: { store, sides },
    show,
    relabel: (labels) => labels.forEach((to, at) => store.setLabel(ids[at], to)),
  };
}

describe('An open comparison', () => {
  const RUNS = [
    [100, 'A'],
    [102, 'A'],
    [200, 'B'],
    [140, undefined],
  ];

  it.each([
    ['are renamed', ['old', 'old', 'new'], ['old', 101, 'new', 200]],
    ['are swapped', ['B', 'B', 'A'], ['B', 101, 'A', 200]],
    ['move on by one', ['old', 'old', 'A'], ['old', 101, 'A', 200]],
    ['lose a run', ['outlier', 'A', 'B'], ['A', 102, 'B', 200]],
    ['gain a run', ['A', 'A', 'B', 'B'], ['A', 101, 'B', 170]],
    ['pass a run on', ['A', 'B', 'B'], ['A', 100, 'B', 151]],
  ])('follows labels that %s', (_, labels, expected) => {
    const { show, relabel } = openComparison(RUNS, 1);
    expect(show()).toEqual(['A', 101, 'B', 200]);
    relabel(labels);
    expect(show()).toEqual(expected);
  });

  it('keeps its sides apart when they get one label', () => {
    const { show, relabel, ids } = openComparison(RUNS, 1);
    relabel(['X', 'X', 'X']);
    expect(show()).toEqual([`X (${ids[1]})`, 101, `X (${ids[2]})`, 200]);
  });

  it('gives two imports of one file different names, and then their labels', () => {
    const fields = { imported: { from: 'out.json' } };
    const { show, relabel, ids } = openComparison([100, 200].map((n) => [n, undefined, fields]));
    expect(show()).toEqual([`out.json (${ids[0]})`, 100, `out.json (${ids[1]})`, 200]);
    relabel(['hdd', 'ssd']);
    expect(show()).toEqual(['hdd', 100, 'ssd', 200]);
  });

  it('gives two runs that began in one minute different names', () => {
    const at = (second) => ({ startedAt: `2026-01-01T00:00:${second}.000Z` });
    const { show, ids } = openComparison([10, 20].map((n) => [n, undefined, at(n)]));
    const [a, , b] = show();
    expect([a, b]).toEqual(ids.map((id) => expect.stringMatching(`^20.* \\(${id}\\)$`)));
  });
});

describe('A panel after a reload', () => {
  it('has the same subject, and says which results were deleted meanwhile', () => {
    const { subject: before, ids } = openComparison([
      [100, 'A'],
      [102, 'A'],
      [200, 'B'],
    ]);
    const state = JSON.stringify({ generation: 3, subject: toSavedSubject(before) });
    const { subject, generation } = parseSavedSubject(JSON.parse(state));
    const { store } = subject;
    expect([generation, store.root, subject.sides]).toEqual([3, before.store.root, before.sides]);
    expect(describeDeleted(store, ids)).toBeUndefined();
    rmSync(store.folderOf(ids[0]), { recursive: true });
    expect(describeDeleted(store, ids)).toMatch(/^1 of the 3 results .* has been deleted\./);
    rmSync(store.folderOf(ids[2]), { recursive: true });
    expect(() => resolveSides(subject, NO_RUNS)).toThrow(
      'The result with the label "B" has been deleted.',
    );
  });

  it.each([undefined, {}, { generation: 1, subject: { root: 1 } }])(
    'ignores the state %j',
    (state) => {
      expect(parseSavedSubject(state)).toBeUndefined();
    },
  );
});
