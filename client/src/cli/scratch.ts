import { resolveTypedPath } from '#common/files/disk';
import { resolvePath } from '#common/paths';
import { tableAsText } from '#common/table';
import { connectionTo } from '#common/targets';
import { counted, sizeText } from '#common/words';
import { listScratch, removeScratch, type ScratchItem } from '#run/scratch';
import { targetTitle, type TargetAddress } from '#run/targets/target';
import { EXIT, failure, print, printJson, log, type ResultsOptions } from './command';
import { confirmByTyping } from './consent';

interface ScratchOptions extends ResultsOptions {
  readonly target?: string;
  readonly remove?: boolean;
  readonly yes?: boolean;
}

export async function scratch(paths: readonly string[], options: ScratchOptions): Promise<number> {
  const all = await listScratch();
  const chosen = all.filter(
    ({ known }) =>
      (options.target === undefined || options.target === targetName(known.address)) &&
      (paths.length === 0 || paths.some((path) => isNamed(known, path))),
  );
  const foreign = paths.find((path) => !chosen.some(({ known }) => isNamed(known, path)));
  if (foreign !== undefined)
    throw failure(
      `${foreign} is not scratch data of BenchLens. To list the scratch data, run: benchlens scratch`,
    );

  const outcomes = options.remove
    ? await removeAll(chosen, options)
    : chosen.map((entry) => ({ ...entry, removed: false }));
  if (options.format === 'json') {
    printJson(
      outcomes.map(({ known, size, obstacle, removed }) => ({
        target: targetName(known.address),
        host: known.address.via && known.address.name,
        path: known.path,
        size,
        obstacle,
        removed,
      })),
    );
  } else {
    print(outcomes.length > 0 ? scratchTable(outcomes) : 'BenchLens has no scratch data.');
  }
  return options.remove && outcomes.some(({ removed }) => !removed) ? EXIT.failure : EXIT.success;
}

/** A path on this machine may also be relative, or in another case where the disk ignores that. */
function isNamed({ address, path }: ScratchItem['known'], typed: string): boolean {
  if (path === typed) return true;
  return connectionTo(address).isLocal && resolvePath(path) === resolveTypedPath(typed);
}

async function removeAll(
  chosen: readonly ScratchItem[],
  { yes }: ScratchOptions,
): Promise<(ScratchItem & { removed: boolean })[]> {
  const removable = chosen.filter(({ obstacle }) => obstacle === undefined);
  if (!yes && removable.length > 0) {
    const items = counted(removable.length, 'item');
    log(scratchTable(removable));
    if (!process.stdin.isTTY) throw failure(`Nothing was deleted. To delete ${items}, add --yes.`);
    log(`Delete ${items}?`);
    if (!(await confirmByTyping('yes'))) throw failure('Nothing was deleted.');
  }
  const answers = await removeScratch(removable.map(({ known }) => known));
  const obstacles = new Map(removable.map((entry, index) => [entry, answers[index]]));
  return chosen.map((entry) => {
    const obstacle = entry.obstacle ?? obstacles.get(entry);
    return { ...entry, obstacle, removed: obstacle === undefined };
  });
}

function targetName({ name, via }: TargetAddress): string {
  return via?.name ?? name;
}

function scratchTable(entries: readonly (ScratchItem & { removed?: boolean })[]): string {
  const rows = entries.map(({ known, size, obstacle, removed }) => [
    targetTitle(known.address),
    known.path,
    size === undefined ? '' : sizeText(size),
    removed ? 'removed' : obstacle === undefined ? '' : `kept: ${obstacle}`,
  ]);
  return tableAsText({ header: ['Target', 'Path', 'Size', ''], rows, firstFigure: Infinity });
}
