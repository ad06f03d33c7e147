import type { SideView } from './view';

/** What measured the sides of a chart. Where that differs, each is named. */
export function sourcesText(sides: readonly SideView[]): string {
  const sources = new Set(sides.map(({ source }) => source));
  const parts = sources.size > 1 ? sides.map(({ name, source }) => `${source} (${name})`) : sources;
  return `Measured by ${[...parts].join('; ')}.`;
}
