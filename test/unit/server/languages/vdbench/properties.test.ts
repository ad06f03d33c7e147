import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { listVisibleFindings } from '#server/languages/shared/suppression';
import { FINDINGS } from '#server/languages/vdbench/findings';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import { SyntaxCache } from '#server/languages/vdbench/syntax/cache';
import { KEYWORDS } from '#server/languages/vdbench/keywords/table';
import { parseRest, parseStatement } from '#server/languages/vdbench/syntax/parse';
import { VDBENCH_VERSIONS } from '#common/configuration/vdbenchVersions';
import {
  analysed,
  applied,
  isInside,
  planned,
  PROFILE,
  rows,
  SD,
} from '#test/support/vdbenchLanguage';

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
    for (const { code, message, span, fixes } of listVisibleFindings(analysis, PROFILE)) {
      expect(FINDINGS).toHaveProperty(code);
      expect(message).not.toMatch(/undefined|\[object/);
      expect(isInside(text, span), `${code} lies inside the text`).toBe(true);
      const ownFixes = fixes.filter(({ edits }) => edits[0].span.file === PROFILE);
      for (const fix of ownFixes) expect(applied(text, fix), fix.title).not.toBe(text);
    }
    const { plan, obstacles } = buildPlan(analysis);
    expect(plan ? plan.definitions : obstacles).not.toHaveLength(0);
  };
  fc.assert(fc.property(anyText, fc.constantFrom(...VDBENCH_VERSIONS), holds), SEARCH);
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
      expect(JSON.stringify(buildPlan(kept))).toBe(JSON.stringify(buildPlan(fresh)));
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

it('changing what a definition rests on gives the same answer as a fresh parse', () => {
  // Each row holds the variants of one place, so most texts are sound and most lines stay.
  const variants = [
    ['', '', '# note', 'validate=yes', 'dedupunit=4k,dedupratio=2', 'hd=localhost,clients=2'],
    ['', '', '', '', 'wd=early,sd=s', 'fsd=s,anchor=a,files=10'],
    ['', 'sd=default,size=1m', 'sd=default,size=4k', 'sd=default,size=x'],
    ['sd=s,lun=a', 'sd=s,lun=b,size=$size', 'sd=s,lun=a,count=(1,2)', 'sd=s$host,lun=a', ''],
    ['', '  openflags=o_direct', '  lun=c', 'sd=s,lun=c', 'sd=t,lun=d,size=${size}'],
    ['', 'wd=default,xfersize=1m', 'wd=default,sd=t', 'wd=default,skew=40'],
    ['wd=w,sd=s', 'wd=w,sd=s', 'wd=w,sd=s*', 'wd=w,sd=$disk', 'wd=w', 'wd=w, sd=t', ''],
    ['', '', 'rdpct=150', 'xfersize=(4k,50,\n8k,50)', 'xfersize=(4k,50,\n\n8k,40)', 'wd=v,sd=s'],
    ['', '', 'rd=default,interval=7', 'rd=default,forthreads=(1,2)', 'sd=u,lun=e'],
    ['rd=r,wd=w,iorate=max', 'rd=r,wd=w,fwd=w,iorate=9', 'rd=r,wd=w,sd=t,iorate={{ rate }}'],
    ['', '', 'elapsed=2', 'rd=q,wd=*,iorate=max', 'wd=x,sd=s', 'fwd=w,fsd=s'],
  ];
  const step = fc.record({
    place: fc.nat(variants.length - 1),
    variant: fc.nat(20),
    variables: fc.constantFrom({}, { size: '1g', disk: 's' }, { size: '2x', disk: 't' }),
    version: fc.constantFrom(undefined, undefined, undefined, ...VDBENCH_VERSIONS),
  });
  const holds = (steps) => {
    const cache = new SyntaxCache();
    const chosen = variants.map(([first]) => first);
    for (const { place, variant, ...options } of steps) {
      chosen[place] = variants[place][variant % variants[place].length];
      const text = chosen.join('\n');
      const kept = analysed(text, { ...options, cache });
      const fresh = analysed(text, options);
      expect(kept.findings).toEqual(fresh.findings);
      expect(JSON.stringify(buildPlan(kept))).toBe(JSON.stringify(buildPlan(fresh)));
    }
  };
  fc.assert(fc.property(fc.array(step, { minLength: 8, maxLength: 12 }), holds), {
    ...SEARCH,
    numRuns: SEARCH.numRuns / 2,
  });
});

it('an edit keeps the definitions and jobs that it cannot have changed', () => {
  const options = { variables: { size: '1g' }, cache: new SyntaxCache() };
  const text = [
    'sd=default,size=$size\nsd=s,lun=a\nsd=t,lun=b',
    'wd=v,sd=s\n  xfersize=(4k,50,\n8k,50)\nwd=w,sd=t',
    'rd=q,wd=v,iorate=max\nrd=r,wd=w,iorate=max',
  ].join('\n');
  const before = analysed(text, options).model;
  const after = analysed(`\n${text.replace('lun=b', 'lun=c')}`, options).model;
  const renewed = after.definitions.filter((one) => !before.definitions.includes(one));
  expect(renewed.map(({ name }) => name)).toEqual(['t']);
  expect(after.jobs.map((job) => before.jobs.includes(job))).toEqual([true, false]);
});

it('simple items read as the grammar reads them', () => {
  const holds = (text) => {
    for (const one of text.split('\n')) {
      const tokenCount = expect.any(Number);
      expect(parseStatement(one)).toEqual({ ...parseRest(one, []), tokenCount });
    }
  };
  for (let code = 0; code < 256; code++) {
    const odd = String.fromCharCode(code);
    holds(`a${odd}=b\na=b${odd}c,d=e\na=(b${odd}c,d),\n${odd}a=b,${odd}`);
  }
  fc.assert(fc.property(anyText, holds), SEARCH);
});

it("a plan's flat definitions are a profile with the same runs", () => {
  const holds = (text) => {
    const { plan } = buildPlan(analysed(text, SURROUNDINGS));
    if (!plan || /[$!#]/.test(JSON.stringify(plan.definitions))) return;
    const flat = plan.definitions.flatMap(({ items }) => items.map((entry) => entry.text));
    expect(planned(flat.join('\n')).runs).toEqual(plan.runs);
  };
  holds('sd=s,lun=a\t,size=1m\nwd=w,sd=s\nrd=r,wd=w,iorate=1');
  fc.assert(fc.property(anyText, holds), SEARCH);
});
