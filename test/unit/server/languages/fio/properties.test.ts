import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { jobFileText } from '#common/plan/fio';
import { splitLines } from '#common/source';
import { adapter } from '#server/languages/fio';
import {
  analysed,
  findings,
  isInside,
  JOB_FILE,
  planned,
  planning,
} from '#test/support/fioLanguage';
import { mutate, seededRandom, SOUND_JOB_FILES } from '#test/support/fioTexts';

/** `SEED` and `RUNS` in the environment make a wider search of these. */
const SEARCH = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 200) };

const PIECES =
  `[ ] [a] [global] = , : - ; # \${ } \${V} \${N} $ncpus ( ) " \\ include x size bs filename rw wait_for numjobs stonewall ioengine runtime 1 4k .5 % read é \u00a0 __proto__ constructor`.split(
    ' ',
  );

const MUTATED = fc
  .tuple(fc.constantFrom(...SOUND_JOB_FILES), fc.integer())
  .map(([text, seed]) => mutate(text, seededRandom(seed)));
const SCRAMBLED = fc
  .array(
    fc.constantFrom(
      ...PIECES,
      ' ',
      '\n',
      '\n',
      '\n',
      '\r\n',
      '\n[a]\n',
      '\n# benchlens-sweep N=1,2\n',
      '\n# benchlens-require ',
    ),
    { maxLength: 40, size: 'max' },
  )
  .map((pieces) => pieces.join(''));
const TEXTS = fc.oneof(MUTATED, SCRAMBLED);
const OPTIONS = { files: { x: 'bs=8k' }, variables: { V: 'size=1g' } };

it('any text gives findings inside it, and a plan or the reasons against one', () => {
  const holds = (text) => {
    for (const { span, fixes, origin } of findings(text, OPTIONS)) {
      const edits = origin ? [] : fixes.flatMap((fix) => fix.edits);
      const places = [span, ...edits.map((edit) => edit.span)].filter(
        ({ file }) => file === JOB_FILE,
      );
      expect(places.filter((place) => !isInside(text, place))).toEqual([]);
    }
    const { plan, obstacles } = planning(text, OPTIONS);
    expect((plan?.runs ?? obstacles).length).toBeGreaterThan(0);
  };
  fc.assert(fc.property(TEXTS, holds), SEARCH);
});

it('every feature answers anywhere, with ranges inside the text', () => {
  const holds = (text, row, place) => {
    const { model } = analysed(text, OPTIONS);
    const lines = splitLines(text);
    const line = (row % lines.length) + 1;
    const at = { file: JOB_FILE, line, column: (place % (lines[line - 1].length + 1)) + 1 };
    const range = { ...at, endLine: lines.length, endColumn: 1 };
    const spans = [
      adapter.getCompletions(model, at).span,
      adapter.getHover(model, at)?.span ?? [],
      adapter.findDefinitions(model, at).filter(({ file }) => file === JOB_FILE),
      adapter.getOutline(model, JOB_FILE).flatMap(({ span, nameSpan }) => [span, nameSpan]),
      adapter.getHints(model, range).map((hint) => hint.at),
      adapter.getRewrites(model, range).flatMap(({ edits }) => edits.map(({ span }) => span)),
    ];
    expect(spans.flat().filter((span) => !isInside(text, span))).toEqual([]);
  };
  fc.assert(fc.property(TEXTS, fc.nat(), fc.nat(), holds), SEARCH);
});

it('the text of a run, planned alone, is that run', () => {
  const holds = (text) => {
    const { plan } = planning(text, OPTIONS);
    for (const [index, { sections, environment }] of plan?.fio.runs.entries() ?? []) {
      const { runs } = planned(jobFileText(sections), { variables: environment });
      expect(runs.map(({ fingerprint }) => fingerprint)).toEqual([plan.runs[index].fingerprint]);
    }
  };
  fc.assert(fc.property(TEXTS, holds), SEARCH);
});

describe('beyond a limit there is one finding', () => {
  const values = Array.from({ length: 200 }, (_, index) => index + 1).join();

  it.each([
    ['lines', '[a]\n'.repeat(100_001)],
    [
      'points',
      `# benchlens-sweep A=${values}\n# benchlens-sweep B=${values}\n[a]\nloops=\${A}\nnice=\${B}`,
    ],
    ['files', `[a]\n${`filename=${'x:'.repeat(2000)}\n`.repeat(11)}`],
    [
      'inherited files',
      `[global]\n${`filename=${'x:'.repeat(2000)}\n`.repeat(9)}${'[a]\n'.repeat(50)}`,
    ],
    ['includes', '[a]\ninclude a'],
  ])('for %s', (_, text) => {
    const files = { a: 'include b\n'.repeat(40), b: 'include c\n'.repeat(40), c: '' };
    expect(findings(text, { files }).map(({ code }) => code)).toEqual(['limit-exceeded']);
  });
});
