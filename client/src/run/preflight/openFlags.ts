import { listed } from '#common/words';
import { isNumericFlag, findUnsafeBits } from '#common/plan';
import type { Problem } from '#common/record';
import { unescapeWords } from '#languages/vdbench/spelling';
import type { Job } from '../job';
import type { Probe } from '../targets/target';

const REMEDY = 'Remove the number, or use named flags such as o_direct and o_dsync.';

/**
 * The numbers in `openflags=` that no engine may pass on. A definition's flags count also where an
 * rd replaces them, since Vdbench uses them to fill or format.
 */
export function findUnsafeOpenFlags({ plan, runs }: Job, { os, platform }: Probe): Problem[] {
  const rds = new Set(runs.map(({ definition }) => definition));
  const processor = platform === 'linux' ? (os.split(' ').at(-1) ?? '') : '';
  const items = plan.definitions
    .filter(({ section, name, isTemplate }) => section !== 'rd' || isTemplate || rds.has(name))
    .flatMap((definition) => definition.items.filter(({ key }) => key === 'openflags'));
  return items.flatMap((item) =>
    unescapeWords(item)
      .filter(isNumericFlag)
      .flatMap((flag) => {
        const reason = refusalReason(findUnsafeBits(flag, processor), os);
        if (reason === undefined) return [];
        const message = `openflags=${flag} is refused, because ${reason}. ${REMEDY}`;
        return { code: 'unsupported', message, span: item.span };
      }),
  );
}

function refusalReason(names: readonly string[] | undefined, os: string): string | undefined {
  if (!names) return `BenchLens cannot tell what it means on ${os}`;
  if (names.includes('O_TRUNC'))
    return 'it includes O_TRUNC, which empties each file that is opened, also in a run that only reads';
  if (names.length === 0) return undefined;
  return `it includes ${listed(names)}, which changes what is opened or where a write goes`;
}
