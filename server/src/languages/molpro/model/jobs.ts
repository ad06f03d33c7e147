// Gives each `iotest` card the `!io_test` comments that belong to it.
import { LimitExceeded } from '#server/languages/shared/findings';
import { grouped } from '#common/words';
import { WHOLE_JOB } from '#common/plan/molpro';
import type { MolproReporter } from '../findings';
import { LIMITS } from '../limits';
import { wordSpan, type Card } from '../syntax/card';
import { lineAt, spanOf } from '../syntax/page';
import { markerOf } from '../syntax/settings';
import { SETTINGS } from '../words/settings';
import { readSettings, type GivenSettings } from './settings';

/** What can be run: one `iotest` card, or else the whole input. */
export interface Job extends GivenSettings {
  readonly name: string;
  /** The `iotest` card. Absent for the whole input. */
  readonly card: Card | undefined;
  readonly comments: readonly Card[];
}

export function isIoTest({ kind, word }: Card): boolean {
  return kind === 'command' && word === 'iotest';
}

export function jobsIn(cards: readonly Card[], report: MolproReporter): Job[] {
  const { tests, left } = groupComments(cards);
  if (tests.length === 0) return [wholeJob(left, report)];
  for (const comment of left) {
    const message = "No 'iotest' card follows, so these settings apply to nothing.";
    report.add('unused-io-setting', spanOf(markerOf(comment) ?? comment), message);
  }
  return tests.map(({ card, comments }, index) => ({
    name: index === 0 ? 'iotest' : `iotest ${index + 1}`,
    card,
    comments,
    ...readSettings(comments, report),
  }));
}

interface Grouped {
  readonly tests: { card: Card; comments: Card[] }[];
  /** The comments after the last test. */
  readonly left: Card[];
}

function groupComments(cards: readonly Card[]): Grouped {
  const tests: Grouped['tests'] = [];
  let waiting: Card[] = [];
  let length = 0;
  for (const card of cards) {
    if (isIoTest(card)) {
      if (tests.push({ card, comments: waiting }) > LIMITS.ioTests) {
        const message = `An input holds at most ${grouped(LIMITS.ioTests)} 'iotest' cards.`;
        throw new LimitExceeded(wordSpan(card), message);
      }
      waiting = [];
    } else if (markerOf(card)) {
      length += card.text.length;
      if (length > LIMITS.settingsLength) {
        const message = `All !io_test comments hold at most ${grouped(LIMITS.settingsLength)} characters.`;
        throw new LimitExceeded(wordSpan(card), message);
      }
      const last = tests.at(-1);
      (last && isOnLineOf(last.card, card) ? last.comments : waiting).push(card);
    }
  }
  return { tests, left: waiting };
}

function isOnLineOf({ page, start, text }: Card, comment: Card): boolean {
  return (
    page === comment.page &&
    comment.start > start &&
    lineAt(page, comment.start) <= lineAt(page, start + text.length)
  );
}

function wholeJob(comments: readonly Card[], report: MolproReporter): Job {
  const given = readSettings(comments, report);
  for (const [key, item] of given.items) {
    if (SETTINGS[key].appliesToMolpro) continue;
    const message = `The input has no 'iotest' card, so ${key} applies to nothing.`;
    report.add('unused-io-setting', spanOf(item), message);
  }
  return { name: WHOLE_JOB, card: undefined, comments, ...given };
}
