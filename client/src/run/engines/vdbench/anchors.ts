import type { Problem } from '#common/record';
import type { TouchedPath } from '#run/preflight/paths';
import { strayFolderText } from '#run/guard';

/** What Vdbench would delete or overwrite in an anchor, though it is no part of a tree. */
export function objectionsToAnchors(touched: readonly TouchedPath[]): Problem[] {
  return touched.flatMap(({ use: { role, writes, span }, facts }) => {
    const { realPath, strayFolder, linkInTree } = facts;
    if (role !== 'anchor') return [];
    if (linkInTree !== undefined) {
      const message = `${linkInTree} in ${realPath} is a symbolic link, and Vdbench would overwrite or delete what it leads to. Remove the link, or choose another anchor.`;
      return { code: 'link-in-tree', message, span };
    }
    if (strayFolder === undefined || !writes.has('format')) return [];
    return { code: 'foreign-folder', message: strayFolderText(realPath, strayFolder), span };
  });
}
