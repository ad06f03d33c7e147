import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { findingsIn, FINDINGS, planOf, SyntaxCache } from '../../server/src/vdbench';
import { KEYWORDS } from '../../server/src/vdbench/keywords/table';
import { VERSIONS } from '../../server/src/vdbench/versions';
import { analysed, applied, isInside, planned, PROFILE, rows, SD } from './support';

/** `SEED` and `RUNS` in the environment make a wider search of these. */
const SEARCH = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) };

const SURROUNDINGS = { files: { part: `${SD},threds=1` }, variables: { one: '1', more: 'a,b=(' } };
const CASES = rows('cases.jsonl').filter(({ text }) => !text.startsWith('\ufeff'));

const sign = fc.constantFrom(...Array.from(',=()-"*% \t\n\r#$![^/\uffff😀\u00a0\u200b“–，'), ',\n');
const value = fc.constantFrom(
  ...'0 1 -1 1.5 4k 1t 50% 1e99 NaN yes no max curve default single * (1-4,1) (a,b) ()'.split(' '),
  ...'$one $more $none $host #host setsof2 (0,0) (1,2,3) variable'.split(' '),
);
const keyword = fc.constantFrom(
  ...Object.entries(KEYWORDS).flatMap(([section, all]) => [
    section,
    ...all.map(({ name }) => name),
  ]),
);
const item = fc.tuple(keyword, value).map(([name, given]) => `,${name}=${given}`);
const line = fc.constantFrom('\ninclude=part\n', '\neof\n', '\n*pdm type a\n', '\nhd=a\nhd=b\n');
const piece = fc.oneof(sign, value, keyword, line, { arbitrary: item, weight: 4 });

const edit = fc.record({
  at: fc.nat(1000),
  atItemEnd: fc.boolean(),
  removed: fc.constantFrom(0, 0, 0, 1, 5, 40),
  put: piece,
});
const profile = fc.constantFrom(...CASES.map(({ text }) => text));
const anyText = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join('')),
  {
    arbitrary: fc
      .tuple(profile, fc.array(edit, { maxLength: 4 }))
      .map(([text, edits]) => edits.reduce(edited, text)),
    weight: 6,
  },
);

function edited(text, { at, atItemEnd, removed, put }) {
  const anywhere = at % (text.length + 1);
  const start = atItemEnd ? anywhere + text.slice(anywhere).search(/[,\n]|$/) : anywhere;
  return text.slice(0, start) + put + text.slice(start + removed);
}

it('any text gives findings inside it, and a plan or the reasons against one', () => {
  const holds = (written, version) => {
    const analysis = analysed(written, { ...SURROUNDINGS, version });
    const { text } = analysis.root;
    for (const { code, message, span, fixes } of findingsIn(analysis, PROFILE)) {
      expect(FINDINGS).toHaveProperty(code);
      expect(message).not.toMatch(/undefined|\[object/);
      expect(isInside(text, span), `${code} lies inside the text`).toBe(true);
      const ownFixes = fixes.filter(({ edits }) => edits[0].span.file === PROFILE);
      for (const fix of ownFixes) expect(applied(text, fix), fix.title).not.toBe(text);
    }
    const { plan, obstacles } = planOf(analysis);
    expect(plan ? plan.definitions : obstacles).not.toHaveLength(0);
  };
  fc.assert(fc.property(anyText, fc.constantFrom(...VERSIONS), holds), SEARCH);
});

it('an edit gives the same answer as a fresh parse', () => {
  const holds = (first, edits) => {
    const cache = new SyntaxCache();
    let text = first;
    analysed(text, { ...SURROUNDINGS, cache });
    for (const next of edits) {
      text = edited(text, next);
      const kept = analysed(text, { ...SURROUNDINGS, cache });
      const fresh = analysed(text, SURROUNDINGS);
      expect(kept.findings).toEqual(fresh.findings);
      expect(JSON.stringify(planOf(kept))).toBe(JSON.stringify(planOf(fresh)));
    }
  };
  fc.assert(fc.property(profile, fc.array(edit, { minLength: 1, maxLength: 5 }), holds), SEARCH);
});

it('moving lines gives the same answer as a fresh parse', () => {
  const pool = fc.constantFrom(
    '',
    '# note',
    `${SD},zz=1`,
    'wd=w,sd=s,rdpct=150',
    'rd=r,wd=w',
    'include=part',
  );
  const holds = (texts) => {
    const cache = new SyntaxCache();
    for (const text of texts.map((all) => all.join('\n'))) {
      const kept = analysed(text, { ...SURROUNDINGS, cache });
      expect(kept.findings).toEqual(analysed(text, SURROUNDINGS).findings);
    }
  };
  fc.assert(
    fc.property(fc.array(fc.array(pool, { maxLength: 6 }), { maxLength: 4 }), holds),
    SEARCH,
  );
});

it("a plan's flat definitions are a profile with the same runs", () => {
  const holds = (text) => {
    const { plan } = planOf(analysed(text, SURROUNDINGS));
    if (!plan || /[$!#]/.test(JSON.stringify(plan.definitions))) return;
    const flat = plan.definitions.flatMap(({ items }) => items.map((entry) => entry.text));
    expect(planned(flat.join('\n')).runs).toEqual(plan.runs);
  };
  holds('sd=s,lun=a\t,size=1m\nwd=w,sd=s\nrd=r,wd=w,iorate=1');
  fc.assert(fc.property(anyText, holds), SEARCH);
});
