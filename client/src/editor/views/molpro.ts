// The figures and the hover of a Molpro input.
import type { Span } from '#common/span';
import { WHOLE_JOB } from '#common/plan';
import { sourceText } from '#report/figures';
import { cardHover, cardInline, stepInline, testText } from '#report/molpro';
import { cardResult, stepsByCard, type CardResult } from '#results/match/molpro';
import type { Parts } from '../parts';
import { diskPathOf } from '../places';
import type { Profile } from '../profiles';
import type { Look } from './look';
import { destinationOf } from './matched';

export interface Note {
  readonly span: Span;
  readonly look: Look;
  readonly text: string;
  readonly hover?: () => string;
}

/** Each `iotest` card has its rates, each step its times, and the first card those of the job. */
export function notesOn(profile: Profile, parts: Parts): Note[] {
  const { records, runs } = parts;
  const { plan, planning, places, document } = profile;
  const path = diskPathOf(document.uri);
  if (!plan?.molpro || path === undefined) return [];
  const all = records.beside(path);
  const target = destinationOf(profile, parts);
  const viewpoint = { profile: records.storeFor(path).nameOf(path), target };

  const noteOn = (card: string, span: Span): Note[] => {
    const going = runs.of(path).find(({ live }) => live?.run?.definition === card);
    if (going?.live) {
      const { run, latest, step } = going.live;
      const state = run && latest ? testText({ name: run.rd, metrics: latest }) : (step ?? run?.rd);
      return [{ span, look: 'live', text: `● ${state} · ${sourceText(going.active.record)}` }];
    }
    const result = cardResult(plan, card, all, viewpoint);
    if (!result) return [];
    const look = planning?.plan && result.changes.length === 0 ? lookOf(result) : 'stale';
    const hover = (): string => cardHover(result, all, Date.now());
    return [{ span, look, text: cardInline(result, all), hover }];
  };

  const tests = places.filter(({ section }) => section === 'iotest');
  const notes = tests.flatMap(({ name, span }) => noteOn(name, span));
  const [firstCard] = plan.molpro.cards;
  // The cards' places are not moved along with edits, so they hold only for the planned text.
  if (!firstCard || !planning?.plan) return notes;
  const job = cardResult(plan, WHOLE_JOB, all, viewpoint);
  const steps = job?.changes.length === 0 ? (job.points[0]?.timing?.steps ?? []) : [];
  const stepNotes = [...stepsByCard(plan.molpro.cards, steps)].flatMap(
    ([{ word, span }, own]): Note[] => {
      if (!job || word === 'iotest') return [];
      const hover = (): string => cardHover(job, all, Date.now());
      return [{ span, look: lookOf(job), text: stepInline(own, job.record), hover }];
    },
  );
  return [...notes, ...noteOn(WHOLE_JOB, firstCard.span), ...stepNotes];
}

function lookOf({ record, points }: CardResult): Look {
  const isSound = points.every(({ complete, verdicts }) => complete && verdicts.length === 0);
  return isSound && record.status === 'completed' ? 'current' : 'doubtful';
}
