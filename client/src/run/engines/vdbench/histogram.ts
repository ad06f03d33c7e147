import type { Bucket } from '../../../results/record';
import { linesOf, startIn } from './table';

/** The count has the locale's separator of thousands, which may be a blank. */
const BUCKET = /^\s*(\d+[.,]\d+)\s*<\s*(max|\d+[.,]\d+)\s+(\d.*?)\s+\d+[.,]\d{4}\s/;

/** For each run in histogram.html, the buckets of its first table, which covers all operations. */
export function histogramsIn(report: string): { name: string; buckets: Bucket[] }[] {
  const sections: { name: string; buckets: Bucket[] }[] = [];
  let isPastFirst = false;
  for (const line of linesOf(report)) {
    const name = startIn(line);
    if (name !== undefined) {
      sections.push({ name, buckets: [] });
      isPastFirst = false;
    }
    const [, from, to, digits] = BUCKET.exec(line) ?? [];
    if (from === undefined || to === undefined || isPastFirst) continue;
    const count = Number(digits?.replace(/\D/g, ''));
    const edges = to === 'max' ? { fromMs: ms(from) } : { fromMs: ms(from), toMs: ms(to) };
    if (count > 0) sections.at(-1)?.buckets.push({ ...edges, count });
    isPastFirst = to === 'max';
  }
  return sections;
}

function ms(text: string): number {
  return Number(text.replace(',', '.'));
}
