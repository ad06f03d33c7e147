// The recorded verdicts of real Vdbench. test/data/README.md describes the files.
import { describe, expect, it } from 'vitest';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import { analysed, planned, problems, rows } from '#test/support/vdbenchLanguage';

const RECORDED = rows('cases.jsonl');
const CASES = [...RECORDED, ...rows('mutations.jsonl')];
const accepted = CASES.filter(({ verdict }) => verdict === 'accept');
const refused = CASES.filter(({ verdict, bug }) => verdict === 'reject' && !bug);

/** Refusals that depend on how or where Vdbench is started, and so are warnings. */
const LENIENT = new Set(['no-run', 'undefined-variable', 'encoding', 'java-class']);

function optionsOf({ files, vars = {} }, version?) {
  return { files, variables: vars, mustUse: Object.keys(vars), version };
}

function refusals(entry, version?) {
  return problems(entry.text, optionsOf(entry, version)).filter(
    ({ severity, code }) => severity === 'error' || LENIENT.has(code) || code === entry.warning,
  );
}

function each(entries) {
  return it.each(entries.map((entry) => [entry.id, entry.topic, entry]));
}

/** In a form that compares the order of the loops, but not that of workloads and sds. */
function sorted(run) {
  const loops = Object.entries(run.loops);
  if (!run.workloads) return { ...run, loops };
  const workloads = run.workloads
    .map((workload) => ({ ...workload, sds: workload.sds.toSorted() }))
    .toSorted((a, b) => (a.wd < b.wd ? -1 : 1));
  return { ...run, workloads, loops };
}

describe('what Vdbench accepts has no error', () => {
  each(accepted)('%s %s', (_id, _topic, entry) => {
    const found = problems(entry.text, optionsOf(entry));
    expect(found.filter(({ severity }) => severity === 'error')).toEqual([]);
  });
});

describe("the plan has Vdbench's runs", () => {
  each(accepted.filter(({ runs }) => runs))('%s %s', (_id, _topic, entry) => {
    const expected = entry.runs.map(sorted);
    expect(planned(entry.text, optionsOf(entry)).runs.map(sorted)).toMatchObject(expected);
  });
});

describe('what Vdbench lets through to do harm has a warning', () => {
  each(accepted.filter(({ trap }) => trap))('%s %s', (_id, _topic, entry) => {
    expect(problems(entry.text, optionsOf(entry))).not.toEqual([]);
  });
});

describe('what Vdbench refuses is one finding, on the line at fault', () => {
  each(refused)('%s %s', (_id, _topic, entry) => {
    const lines = refusals(entry).map(({ span }) => span.line);
    expect(lines).toEqual([entry.line ?? expect.any(Number)]);
  });
});

describe('the verdict of 5.04.05', () => {
  each(RECORDED.filter(({ bug }) => !bug))('%s %s', (_id, _topic, entry) => {
    const { verdict } = entry['v5.04.05'] ?? entry;
    const { plan } = buildPlan(analysed(entry.text, optionsOf(entry, '5.04.05')));
    if (verdict === 'accept') expect(plan).toBeDefined();
    else expect(refusals(entry, '5.04.05')).not.toEqual([]);
  });
});

describe('publicly reported mistakes', () => {
  it.each(rows('reported-mistakes.jsonl'))('$id', ({ text, line, severity }) => {
    const found = problems(text).filter(({ span }) => span.line === line);
    expect(found.map((finding) => finding.severity)).toEqual([severity]);
  });
});
