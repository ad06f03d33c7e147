import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildPlan } from '#server/languages/molpro/planning/plan';
import { adapter as features } from '#server/languages/molpro';
import { splitLines } from '#common/source';
import { analysed, findings, INPUT, isInside } from '#test/support/molproLanguage';
import { TEXTS } from '#test/support/molproTexts';

/** `SEED` and `RUNS` in the environment make a wider search of these. */
const SEARCH = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) };

const FILES = { a: 'r=1\n{hf' };

it('any text gives findings inside it, and a plan or the reasons against one', () => {
  const holds = (text) => {
    for (const { span, fixes, origin } of findings(text, FILES)) {
      const edits = origin ? [] : fixes.flatMap((fix) => fix.edits);
      for (const place of [span, ...edits.map((edit) => edit.span)]) {
        expect(isInside(text, place)).toBe(true);
      }
    }
    const { plan, obstacles } = buildPlan(analysed(text, FILES));
    expect((plan?.runs ?? obstacles).length).toBeGreaterThan(0);
  };
  fc.assert(fc.property(TEXTS, holds), SEARCH);
});

it('every feature answers anywhere, with ranges inside the text', () => {
  const holds = (text, row, place) => {
    const { model: input } = analysed(text, FILES);
    const rows = splitLines(text);
    const line = (row % rows.length) + 1;
    const at = { file: INPUT, line, column: (place % (rows[line - 1].length + 1)) + 1 };
    const flat = (entries) => entries.flatMap((entry) => [entry, ...flat(entry.children)]);
    const outline = flat(features.getOutline(input, INPUT));
    const spans = [
      features.getCompletions(input, at).span,
      features.getHover(input, at)?.span,
      ...features.findDefinitions(input, at),
      ...outline.flatMap(({ span, nameSpan }) => [span, nameSpan]),
    ].filter((span) => span?.file === INPUT);
    expect(spans.filter((span) => !isInside(text, span))).toEqual([]);
    expect(outline.filter(({ label }) => label.trim() === '')).toEqual([]);
    expect(features.getFolds(input, INPUT).filter(({ endLine }) => endLine > rows.length)).toEqual(
      [],
    );
  };
  fc.assert(fc.property(TEXTS, fc.nat(), fc.nat(), holds), SEARCH);
});

it('a card on a line of its own needs consent, whatever stands before it', () => {
  const holds = (before) => {
    const { plan } = buildPlan(analysed(`${before.replaceAll('---', '')}\nsystem,marker`, FILES));
    fc.pre(plan !== undefined);
    expect(plan.commands.at(-1).command).toContain('system,marker');
  };
  fc.assert(fc.property(TEXTS, holds), SEARCH);
});
