// A result has the same figures wherever it is shown. They are held against plain arithmetic.
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { compact, latencyText } from '#common/numberText';
import { grouped } from '#common/words';
import { resolveSides, toSubjectSide } from '#editor/panel/subject';
import { renderCsv } from '#report/export/csv';
import { rdHover } from '#report/markdown/hover';
import { buildReport } from '#report/model';
import { readReportInput } from '#report/model/input';
import { renderStaticPage } from '#report/page/staticPage';
import { runOutline } from '#report/runEntry';
import { comparisonText } from '#report/text/comparison';
import { rdInline } from '#report/text/inline';
import { listingText } from '#report/text/record';
import { compareSides } from '#results/compare';
import { findResumeChain, resolveSide, selectSides } from '#results/compare/sides';
import { matchResults } from '#results/match';
import { readPercentiles } from '#results/match/measurements';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';
import { planned } from '#test/support/records';
import { DIRECT, simulated } from '#test/support/simulated';

/** `SEED` and `RUNS` in the environment make a wider search. */
const SEARCH = { seed: Number(process.env.SEED ?? 15), numRuns: Number(process.env.RUNS ?? 12) };

const THREADS = [1, 2];
const PLAN = planned(`${DIRECT}\nwd=w,sd=sd1\nrd=r,wd=w,iorate=max,elapsed=3,forthreads=(1,2)`);
const WILD_IOPS = 900_000;

const rate = fc.integer({ min: 1000, max: 90_000 });
const result = fc.record({
  label: fc.constantFrom(undefined, 'A', 'B'),
  isImport: fc.boolean(),
  /** The IOPS of each point in each repeat. */
  repeats: fc.array(fc.tuple(rate, rate), { minLength: 1, maxLength: 3 }),
  /** A further repeat has I/O errors, and counts for nothing. */
  hasErrors: fc.boolean(),
  /** The runs in the middle of which it was cancelled, and then resumed. */
  cancelledAt: fc.uniqueArray(fc.nat(5), { maxLength: 2 }),
});
const results = fc.array(result, { minLength: 2, maxLength: 4 });

/** Stores one result, and gives it the ids of its records, the newest first. */
function save(store, { label, isImport, repeats, hasErrors, cancelledAt }, index) {
  const rates = hasErrors ? [...repeats, [WILD_IOPS, WILD_IOPS]] : repeats;
  const request = { repeat: rates.length };
  const measure = (iopsOf, fields) =>
    simulated(PLAN, (run) => ({ iops: iopsOf(run) }), { request, ...fields });
  const { points } = measure(({ repeat, loops }) => rates[repeat - 1][loops.threads - 1]);
  for (const point of points.filter(({ repeat }) => repeat > repeats.length)) {
    point.verdicts.push({ code: 'io-errors', message: 'I/Os failed.' });
  }
  const cuts = isImport ? [] : cancelledAt.filter((at) => at < points.length).toSorted();
  const name = `disk-${index}`;
  const origin = isImport ? { imported: { from: name }, profile: name, engine: 'vdbench' } : {};
  const ids = [];
  [...cuts, undefined].forEach((cut, part) => {
    const status = cut === undefined ? 'completed' : 'cancelled';
    const record = measure(() => WILD_IOPS, { ...origin, status, resumes: ids[0] });
    const cutShort = cut === undefined ? [] : [{ ...record.points[cut], complete: false }];
    const own = [...points.slice(cuts[part - 1] ?? 0, cut), ...cutShort];
    store.create({ ...record, points: own }, { sources: [], label: part ? undefined : label });
    ids.unshift(record.id);
  });
  return { label, isImport, repeats, ids };
}

/** The figures of each point over the repeats of these results. The queue is always full. */
function expectedFigures(own) {
  const repeats = own.flatMap((one) => one.repeats);
  return THREADS.map((threads, at) => {
    const iops = repeats.reduce((sum, rates) => sum + rates[at], 0) / repeats.length;
    const cells = [grouped(Math.round(iops)), latencyText((1000 * threads) / iops)];
    return { title: `r threads=${threads}`, threads, iops, cells, runs: repeats.length };
  });
}

function peakText(figures) {
  return compact(Math.max(...figures.map(({ iops }) => iops)));
}

/** The IOPS and the latency in the row that begins with `start`, as a pattern over its cells. */
function rowPattern(start, [iops, latency], separator) {
  return new RegExp(`${start}[^\\n]*?${separator}${iops}${separator}[^\\n]*?${latency}`);
}

function parseCsv(csv) {
  const split = (line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/);
  const [keys, ...rows] = csv.trim().split('\r\n').map(split);
  return rows.map((cells) => Object.fromEntries(keys.map((key, at) => [key, cells[at]])));
}

function checkLine(store, all) {
  const { records } = store.list();
  const [shown] = matchResults(PLAN, records, { profile: 'p.vdb', target: undefined });
  const figures = expectedFigures(all.filter(({ ids }) => ids.includes(shown.lead.record.id)));
  expect(rdInline(shown).text).toContain(`peak ${peakText(figures)} IOPS`);
  const measurements = readPercentiles(shown.measurements, store);
  const hover = rdHover({ ...shown, measurements }, 0).replace(/\\|&emsp;/g, '');
  for (const { threads, cells } of figures) {
    expect(hover).toMatch(rowPattern(`\\| threads=${threads}`, cells, ' '));
  }
  const sides = [resolveSide(store, shown.lead.record.id, records)];
  const [{ columns, rows }] = buildReport(readReportInput(store, sides)).view.tables;
  const p99 = columns.findIndex(({ title }) => title === 'p99');
  for (const { cells } of rows) expect(hover).toContain(` ${cells[p99].text} `);
}

function checkLists(records, one) {
  const peak = peakText(expectedFigures([one]));
  const lines = listingText(records, 0).split('\n');
  for (const record of records.filter(({ id }) => one.ids.includes(id))) {
    expect(runOutline(record, findResumeChain(record, records))).toContain(`peak ${peak} IOPS`);
    expect(lines.find((line) => line.startsWith(record.id))).toMatch(new RegExp(` ${peak}$`));
  }
}

/** `groups` are the results that are repeats of each other. */
function checkPages(store, side, groups) {
  const inPanel = resolveSides({ store, sides: [toSubjectSide(side)] }, new Map());
  const named = [resolveSide(store, side.name, store.list().records)];
  const [panel, report] = [inPanel, named].map((sides) =>
    buildReport(readReportInput(store, sides)),
  );
  const lines = {
    panel: panel.view.tables[0].rows.map(({ cells }) => cells.map(({ text }) => text).join('|')),
    report: renderStaticPage(report.view)
      .main.replace(/<\/tr>/g, '\n')
      .replace(/<.*?>/g, '|'),
  };
  const rows = parseCsv(renderCsv(named, report));
  for (const own of groups) {
    for (const { title, threads, iops, cells, runs } of expectedFigures(own)) {
      expect(lines.panel.join('\n')).toMatch(rowPattern(title, cells, '\\|'));
      expect(lines.report).toMatch(rowPattern(title, cells, '\\|'));
      const counted = rows
        .filter((row) => own.some(({ ids }) => ids.includes(row.record)))
        .filter((row) => row['loop threads'] === String(threads) && row.complete === 'yes')
        .filter((row) => !row.verdicts.includes('io-errors'));
      expect(counted).toHaveLength(runs);
      expect(counted.reduce((sum, row) => sum + Number(row.iops), 0) / runs).toBeCloseTo(iops);
    }
  }
  const peak = peakText(groups.flatMap(expectedFigures));
  const top = groups.length > 1 ? '' : `points: ${peak} IOPS`;
  for (const { view } of [panel, report]) expect(view.conclusion.text).toContain(top);
}

function checkComparison(sides, own) {
  const [a, b] = own.map(expectedFigures);
  const json = JSON.parse(JSON.stringify(compareSides(...sides)));
  const model = buildReport({ sides, profiles: [] });
  const rows = parseCsv(renderCsv(sides, model));
  const text = comparisonText(json);
  expect(json.points).toHaveLength(THREADS.length);
  THREADS.forEach((_, at) => {
    const { title } = a[at];
    const both = [a[at].iops, b[at].iops].map((iops) => expect.closeTo(iops, 1));
    const { changes, runs } = json.points.find((point) => point.title === title);
    expect([changes.iops.a, changes.iops.b, runs]).toEqual([
      ...both,
      { a: a[at].runs, b: b[at].runs },
    ]);
    const row = rows.find((one) => one['loop threads'] === String(THREADS[at]));
    expect([row['iops a'], row['iops b']].map(Number)).toEqual(both);
    const cells = `${a[at].cells[0]} +${b[at].cells[0]} `;
    const inPanel = model.view.tables[0].rows.map((one) => one.cells.map((c) => c.text).join(' '));
    for (const table of [text, inPanel.join('\n')])
      expect(table).toMatch(new RegExp(`${title} .* ${cells}`));
  });
}

function checkStore(folder, given) {
  const store = new Store(folder);
  const all = [];
  for (const [index, one] of given.entries()) {
    all.push(save(store, one, index));
    checkLine(store, all);
  }
  const { records } = store.list();
  const sideOf = (name) => resolveSide(store, name, records);
  for (const one of all) {
    checkLists(records, one);
    const chosen = records.filter(({ id }) => id === one.ids.at(-1));
    checkPages(store, selectSides(chosen, records)[0], [[one]]);
  }
  checkComparison(
    all.slice(0, 2).map(({ ids }) => sideOf(ids[0])),
    all.slice(0, 2).map((one) => [one]),
  );

  // Under one label, imports are repeats of each other, and not of the runs made here.
  const byLabel = ['A', 'B'].map((label) =>
    [false, true]
      .map((isImport) => all.filter((one) => one.label === label && one.isImport === isImport))
      .filter((own) => own.length > 0),
  );
  byLabel.forEach((groups, at) => groups.length > 0 && checkPages(store, sideOf('AB'[at]), groups));
  if (byLabel.every((groups) => groups.length === 1)) {
    checkComparison(['A', 'B'].map(sideOf), byLabel.flat());
  }
}

it('a result has one figure: inline, on hover, in the lists, the panel, the report, the CSV and the JSON', () => {
  const { folder } = bench();
  let stores = 0;
  fc.assert(
    fc.property(results, (given) => checkStore(join(folder, String(stores++)), given)),
    SEARCH,
  );
});

it('the command line gives the same JSON for labels, and streams the list of all records', async () => {
  const { folder, start, json } = bench();
  expect((await start(['results', '--format', 'json'])).stdout).toBe('[]');
  const store = new Store(folder);
  const all = fc
    .sample(result, { seed: 15, numRuns: 4 })
    .map((one, index) => save(store, { ...one, isImport: false, label: 'AB'[index % 2] }, index));
  const [listed, compared] = await Promise.all([
    start(['results', '--format', 'json']),
    json('compare', 'A', 'B'),
  ]);
  const whole = store.list().records.map(({ id }) => store.get(id));
  expect(listed.stdout).toBe(JSON.stringify(whole, undefined, 2));
  const [a, b] = ['A', 'B'].map((name) => expectedFigures(all.filter((r) => r.label === name)));
  const rates = compared.answer.points
    .toSorted((one, other) => one.loops.threads - other.loops.threads)
    .map(({ changes: { iops } }) => [iops.a, iops.b]);
  expect(rates).toEqual(a.map((_, at) => [a, b].map((side) => expect.closeTo(side[at].iops, 1))));
});
