// Vdbench stamps its lines with the time of day alone.

export const DAY = 24 * 3600;

const STAMP = /^(\d\d):(\d\d):(\d\d)(?:[.,](\d{3}))?/;

/** In seconds of the day. NaN for a text that does not begin with a time. */
export function parseTimeOfDay(text: string): number {
  const match = STAMP.exec(text);
  if (!match) return NaN;
  const [, hours, minutes, seconds, ms = 0] = match;
  return 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds) + Number(ms) / 1000;
}

/** From one time of day to the next, also past midnight. */
export function secondsFrom(earlier: number, later: number): number {
  return (((later - earlier) % DAY) + DAY) % DAY;
}

/** The same, or below 0 where `later` is up to two hours earlier, as when clocks are set back. */
export function stepFrom(earlier: number, later: number): number {
  const slack = 2 * 3600;
  return secondsFrom(earlier - slack, later) - slack;
}
