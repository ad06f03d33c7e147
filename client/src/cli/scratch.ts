import { counted, sizeText } from '#common/words';
import { tableAsText } from '#common/table';
import { listScratch, removeScratch, type ScratchItem } from '#run/scratch';
import { targetTitle, type TargetAddress } from '#run/targets/target';
import { confirmed } from './consent';
import { EXIT, type ResultsOptions } from './options';
import { Failure, print, printJson, say } from './output';

interface ScratchOptions extends ResultsOptions {
  readonly target?: string;
  readonly remove?: boolean;
  readonly yes?: boolean;
}

export async function scratch(paths: readonly string[], options: ScratchOptions): Promise<number> {
  const all = await listScratch();
  const chosen = all.filter(
    ({ known }) =>
      (options.target === undefined || options.target === targetOf(known.address)) &&
      (paths.length === 0 || paths.includes(known.path)),
  );
  const foreign = paths.find((path) => !chosen.some(({ known }) => known.path === path));
  if (foreign !== undefined)
    throw new Failure(EXIT.failure, `${foreign} is not in the list of scratch data.`);

  const outcomes = options.remove
    ? await removeAll(chosen, options)
    : chosen.map((entry) => ({ ...entry, removed: false }));
  if (options.format === 'json') {
    printJson(
      outcomes.map(({ known, size, obstacle, removed }) => ({
        target: targetOf(known.address),
        host: known.address.via && known.address.name,
        path: known.path,
        size,
        obstacle,
        removed,
      })),
    );
  } else {
    print(outcomes.length > 0 ? tableOf(outcomes) : 'BenchLens has no scratch data.');
  }
  return options.remove && outcomes.some(({ removed }) => !removed) ? EXIT.failure : EXIT.success;
}

async function removeAll(
  chosen: readonly ScratchItem[],
  { yes }: ScratchOptions,
): Promise<(ScratchItem & { removed: boolean })[]> {
  const removable = chosen.filter(({ obstacle }) => obstacle === undefined);
  if (!yes && removable.length > 0) {
    say(`${tableOf(removable)}\nDelete ${counted(removable.length, 'item')}?`);
    if (!process.stdin.isTTY)
      throw new Failure(EXIT.failure, 'Nothing was deleted. To consent, add --yes.');
    if (!(await confirmed('yes'))) throw new Failure(EXIT.failure, 'Nothing was deleted.');
  }
  const outcomes = [];
  for (const entry of chosen) {
    const obstacle = entry.obstacle ?? (await removeScratch(entry.known));
    outcomes.push({ ...entry, obstacle, removed: obstacle === undefined });
  }
  return outcomes;
}

function targetOf({ name, via }: TargetAddress): string {
  return via?.name ?? name;
}

function tableOf(entries: readonly (ScratchItem & { removed?: boolean })[]): string {
  const rows = entries.map(({ known, size, obstacle, removed }) => [
    targetTitle(known.address),
    known.path,
    size === undefined ? '' : sizeText(size),
    removed ? 'removed' : obstacle === undefined ? '' : `kept: ${obstacle}`,
  ]);
  return tableAsText({ header: ['Target', 'Path', 'Size', ''], rows, firstFigure: Infinity });
}
