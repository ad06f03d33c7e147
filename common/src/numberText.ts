// Measured figures as text.
import type { Bounds } from './record';
import { durationText, grouped } from './words';

/** Three significant digits: 987, 41.2k, 1.05M. */
export function compact(amount: number): string {
  const rounded = Number(amount.toPrecision(3));
  if (rounded >= 1e6) return `${digits(rounded / 1e6)}M`;
  return rounded >= 1000 ? `${digits(rounded / 1000)}k` : digits(rounded);
}

export function throughputText(mibPerSec: number): string {
  return mibPerSec >= 1024 ? `${digits(mibPerSec / 1024)} GiB/s` : `${digits(mibPerSec)} MiB/s`;
}

export function latencyText(ms: number): string {
  return ms < 0.01 && ms > 0 ? `${digits(ms * 1000)} µs` : `${digits(ms)} ms`;
}

export function boundsText({ fromMs, toMs }: Bounds): string {
  if (toMs === undefined) return `over ${latencyText(fromMs)}`;
  if (fromMs === 0) return `under ${latencyText(toMs)}`;
  const [from, to] = [latencyText(fromMs), latencyText(toMs)];
  if (from === to) return to;
  return `${from.slice(-2) === to.slice(-2) ? from.slice(0, -3) : from}–${to}`;
}

export function signedPercent(percent: number): string {
  const text = percentText(Math.abs(percent));
  return text === '0%' ? text : `${percent < 0 ? '−' : '+'}${text}`;
}

/** Keeps a decimal near 0% and near 100%, and never rounds a part up to the whole. */
export function percentText(percent: number): string {
  // The margin is for the rounding errors of a sum that is exactly the whole.
  if (percent > 99 && percent < 100 - 1e-9) return `${Math.min(99.9, Number(percent.toFixed(1)))}%`;
  return `${grouped(Number(percent.toFixed(percent < 10 ? 1 : 0)))}%`;
}

/** "1,234.5 s". `leastDecimals` pads it with zeros, for a column of times. */
export function secondsText(seconds: number, leastDecimals = 0): string {
  const digitsShown = {
    minimumFractionDigits: leastDecimals,
    maximumFractionDigits: seconds < 0.01 ? 4 : 2,
  };
  return `${seconds.toLocaleString('en-US', digitsShown)} s`;
}

/** In seconds, or from ten minutes on as "1 h 5 min". */
export function elapsedText(seconds: number): string {
  return seconds < 600 ? secondsText(seconds) : durationText(seconds);
}

function digits(amount: number): string {
  return String(Number(amount.toPrecision(3)));
}
