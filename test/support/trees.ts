import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './needs';

export const RECORDED = join(ROOT, 'test', 'data', 'trees');

/** The trees that Vdbench made: each fsd's items, and its files with their sizes. */
export const FORMATTED = readFileSync(join(RECORDED, 'formatted.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** Vdbench writes the second into an anchor that exists when it starts. */
const BOOKKEEPING = new Set(['vdb_control.file', 'no_dismount.txt']);

/** Each data file below an anchor, with its size. */
export function filesIn(anchor) {
  return readdirSync(anchor, { recursive: true, encoding: 'utf8' })
    .map((path) => ({ path, stats: lstatSync(join(anchor, path)) }))
    .filter(({ path, stats }) => !stats.isDirectory() && !BOOKKEEPING.has(path))
    .map(({ path, stats }) => `${path} ${stats.size}`)
    .toSorted();
}

/** One fsd and one fwd with these items added, and these rds. Two threads start sooner than eight. */
export function treeProfile({ fsd = '', fwd = '', rds }) {
  const items = (...all) => all.filter(Boolean).join(',');
  return [
    items('fsd=f,anchor=tree,width=2,files=3,sizes=8k', fsd),
    'fwd=format,threads=2',
    items('fwd=w,fsd=f', fwd),
    'rd=default,fwdrate=max,elapsed=2',
    ...rds.map((rd, index) => items(`rd=r${index + 1},fwd=w`, rd)),
  ].join('\n');
}
