import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isUnreadable } from '#common/source';
import { touches } from '#common/span';
import { disk } from '#common/files/disk';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import { listLinks } from '#server/languages/shared/analysis';
import { listFixes } from '#server/languages/shared/suppression';
import { adapter as features } from '#server/languages/vdbench';
import { nameSpan } from '#server/languages/vdbench/features/navigation';
import { VDBENCH_VERSIONS } from '#common/configuration/vdbenchVersions';
import { CORPUS, corpus, describeIf, ROOT } from '#test/support/needs';
import { analysed, codesOf, edited, meaningOf, pathOf, positionsIn } from '#test/support/fixture';
import { ROOT_FILE, textAt, textsAfter, wholeFile } from '#test/support/fixture';

const SEED = Number(process.env.BENCHLENS_SEED ?? 1);
const RUNS = Number(process.env.BENCHLENS_RUNS ?? 100);

const CASES = readFileSync(join(ROOT, 'test', 'data', 'cases.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .map(({ id, text, files = {}, vars }) => {
    const included = Object.entries(files).map(([name, content]) => [pathOf(name), content]);
    return { id, texts: new Map([[ROOT_FILE, text], ...included]), options: { variables: vars } };
  });

const format = (profile, file) => features.formatEdits(profile, file, '  ');

/** What holds for any profile. */
const PROPERTIES = {
  'formatting keeps the plan': (opened) => {
    expectSameMeaning(rewritten(opened, format), opened);
  },
  'formatting twice changes nothing more': (opened) => {
    const once = rewritten(opened, format);
    expect(rewritten(once, format).texts).toEqual(once.texts);
  },
  'spelling out keeps the plan': (opened) => {
    expectSameMeaning(rewritten(opened, features.spellOutEdits), opened);
  },
  'a rename keeps the fingerprints': (opened) => {
    const before = fingerprintsOf(opened);
    if (!before) return;
    for (const [definition, name] of renamesIn(opened.profile)) {
      const edits = features.renaming.rename(opened.profile, nameSpan(definition), name);
      if ('refusal' in edits) continue;
      const after = fingerprintsOf(edited(opened, edits));
      expect(after, `${definition.section}=${definition.name} as ${name}`).toEqual(before);
    }
  },
  'the edits of each quick fix fit the text': ({ analysis, texts }) => {
    const fixes = analysis.findings.flatMap((finding) =>
      listFixes(analysis, finding, features.comments),
    );
    expect(() => fixes.map(({ edits }) => textsAfter(texts, edits))).not.toThrow();
  },
};

function rewritten(opened, editsOf) {
  const { profile } = opened;
  const edits = profile.text.sources.flatMap(({ path }) => editsOf(profile, path));
  return edits.length === 0 ? opened : edited(opened, edits);
}

function expectSameMeaning(after, before) {
  if (after !== before) expect(meaningOf(after)).toEqual(meaningOf(before));
}

function fingerprintsOf({ analysis }) {
  return buildPlan(analysis).plan?.runs.map(({ fingerprint }) => fingerprint);
}

/** The first definition of each kind, to a name outside its wildcards and to one like another's. */
function renamesIn({ sections }) {
  // A host's label and a `target` are parameters themselves, so they are part of a fingerprint.
  const hasTarget = sections.fwd.some(({ items }) => items.some(({ key }) => key === 'target'));
  const kinds = ['sd', 'wd', 'fwd', ...(hasTarget ? [] : ['fsd'])];
  return kinds.flatMap((kind) => {
    const named = sections[kind].filter(({ isTemplate }) => !isTemplate);
    const names = named.length > 1 ? ['z-1', `${named.at(-1).name}7`] : ['z-1'];
    return named.length === 0 ? [] : names.map((name) => [named[0], name]);
  });
}

function checkAll(profiles) {
  const readable = profiles
    .map(({ id, texts, options }) => ({ id, ...analysed(texts, options) }))
    .filter(({ profile }) => profile);

  test('most are read, and many can be planned', () => {
    expect(readable.length).toBeGreaterThan(profiles.length * 0.9);
    expect(readable.filter(fingerprintsOf).length).toBeGreaterThan(profiles.length / 3);
  });

  test.each(Object.entries(PROPERTIES))('%s', (_, holdsFor) => {
    const failures = readable.flatMap((opened) => {
      try {
        holdsFor(opened);
        return [];
      } catch (error) {
        return [`${opened.id}: ${error.message}`];
      }
    });
    expect(failures).toEqual([]);
  });
}

describe('on the worked examples', () => checkAll(CASES));

describeIf(corpus, 'on the public profiles', () => {
  const folder = join(CORPUS, 'vdbench', 'profiles');
  const profiles = readdirSync(folder, { recursive: true }).flatMap((id) => {
    const file = disk.read(resolve(folder, id));
    return isUnreadable(file) ? [] : [{ id, texts: new Map([[file.path, file.text]]) }];
  });
  checkAll(profiles);
});

// prettier-ignore
const PIECES = [
  ',', '=', '(', ')', '"', '-', '*', '#', ' ', '\t', '\n', '\r\n', '\r', ',\n', '\n\n', '😀', '\u00a0', '“', '%', '$', '$x', '!y',
  '$host', '#host', '#hosts', 'sd=', '\nSD=sd1', '\nwd=', '\nrd=r2,', '\nhd=h', '\nfsd=f', 'default', ',EL=60',
  ',co=(1,3)', ',th=', '(sd1-sd3)', 'sd*', '1e99', 'NaN', '\neof\n', '\ninclude=./part\n', '\n# benchlens-ignore ',
];

/** A worked example, damaged as typing damages it. */
const damaged = fc
  .record({
    base: fc.constantFrom(...CASES.filter(({ texts }) => texts.get(ROOT_FILE).length < 300)),
    cuts: fc.array(fc.tuple(fc.nat(300), fc.nat(6), fc.constantFrom('', ...PIECES)), {
      maxLength: 6,
    }),
    part: fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }),
    variables: fc.constantFrom({}, { x: '' }, { x: 'sd1', y: '(1,2),xf=4k' }, { x: '#', el: '9' }),
    version: fc.constantFrom(...VDBENCH_VERSIONS),
  })
  .map(({ base, cuts, part, ...options }) => {
    let text = base.texts.get(ROOT_FILE);
    for (const [place, length, piece] of cuts) {
      const at = place % (text.length + 1);
      text = text.slice(0, at) + piece + text.slice(at + length);
    }
    const texts = new Map([...base.texts, [ROOT_FILE, text], [pathOf('part'), part.join('')]]);
    return { texts, options };
  });

function checkDamaged(holdsFor, numRuns = RUNS) {
  const property = fc.property(damaged, ({ texts, options }) => {
    const opened = analysed(texts, options);
    fc.pre(opened.profile !== undefined);
    holdsFor(opened);
  });
  fc.assert(property, { seed: SEED, numRuns });
}

/** The ranges that the features give at a position. */
function spansAt(profile, at) {
  const completions = features.getCompletions(profile, at);
  const hover = features.getHover(profile, at);
  const { definitions, mentions } = features.findReferences(profile, at);
  const renamed = features.renaming.rename(profile, at, 'other');
  const atCursor = [completions.span, ...(hover ? [hover.span] : [])];
  if (!atCursor.every((span) => touches(span, at))) throw new Error('A range misses the cursor.');
  const edits = 'refusal' in renamed ? [] : renamed.map(({ span }) => span);
  return [
    ...atCursor,
    ...features.findDefinitions(profile, at),
    ...definitions,
    ...mentions,
    ...edits,
  ];
}

function spansIn({ analysis, profile }, file) {
  return [
    ...features.getOutline(profile, file).flatMap(({ span, nameSpan: name }) => [span, name]),
    ...features.getFolds(profile, file).map((fold) => ({ ...wholeFile(file), ...fold })),
    ...listLinks(analysis, file).map(({ span }) => span),
    ...features.getHighlights(profile, file).map(({ span }) => span),
    ...features.getHints(profile, wholeFile(file)).map(({ at }) => at),
  ];
}

describe('on damaged profiles', () => {
  test.each(Object.entries(PROPERTIES))('%s', (_, holdsFor) => checkDamaged(holdsFor));

  test('every feature answers at every position, with ranges inside the text', () => {
    checkDamaged(
      (opened) => {
        const { profile } = opened;
        const spans = profile.text.sources.flatMap(({ path }) => [
          ...spansIn(opened, path),
          ...positionsIn(opened, path).flatMap((at) => spansAt(profile, at)),
        ]);
        expect(() => spans.map((span) => textAt(opened, span))).not.toThrow();
      },
      Math.ceil(RUNS / 3),
    );
  });
});

test('a host can be renamed without an error, and stays the same machine', () => {
  const withHosts = CASES.map(({ texts, options }) => analysed(texts, options)).filter(
    (opened) => fingerprintsOf(opened) && opened.profile.sections.hd.length > 0,
  );
  const systemsOf = ({ analysis }) =>
    buildPlan(analysis).plan.runs.map(({ parameters }) => parameters.hds?.map((hd) => hd.system));
  const results = withHosts.flatMap((opened) => {
    const host = opened.profile.sections.hd.at(-1);
    const edits = features.renaming.rename(opened.profile, nameSpan(host), 'z-1');
    return 'refusal' in edits ? [] : [[opened, edited(opened, edits)]];
  });
  expect(results.length).toBeGreaterThan(5);
  for (const [before, after] of results) {
    expect(codesOf(after, 'error')).toEqual([]);
    expect(systemsOf(after)).toEqual(systemsOf(before));
  }
});
