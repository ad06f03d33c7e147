// What the data on each sd is to be like, from `compratio` and the dedup parameters.
import { groupBy } from '#common/lists';
import type { Plain, Run, SdParameters, GeneralParameters } from '#common/plan';
import type { Setup } from '#run/engines/engine';
import { findLun, listTransferSizes } from '#run/engines/support';
import type { Dedup, DataPattern } from '#engine/block/work';

const GRAINS = [4096, 2048, 1024];
const SECTOR = 512;
const DEFAULT_SETS = '5%';

export function planDataPatterns(setup: Setup): (run: Run, sd: SdParameters) => DataPattern {
  const { runs } = setup.job;
  const general = runs[0]?.parameters.general ?? {};
  const writers = runs.flatMap(({ parameters }) => parameters.wds).filter((wd) => wd.rdpct < 100);
  const sizes = [...writers.flatMap(listTransferSizes), general.dedupunit ?? 0];
  // One for the whole job, so that duplicates are the same whichever run or sd has them.
  const grain = GRAINS.find((bytes) => sizes.every((size) => size % bytes === 0)) ?? SECTOR;
  const dedups = planDedup(setup, general);
  return ({ parameters: { rd } }, { name }) => ({
    compratio: rd.compratio ?? 1,
    grain,
    dedup: dedups.get(name),
  });
}

/** An sd with settings of its own reaches its ratio alone, and the others reach theirs together. */
function planDedup(setup: Setup, general: GeneralParameters): Map<string, Dedup> {
  const unit = general.dedupunit;
  const dedups = new Map<string, Dedup>();
  if (!unit) return dedups;
  const used = setup.job.runs.flatMap(({ parameters }) => parameters.sds);
  const sds = [...new Map(used.map((sd) => [sd.name, sd])).values()];
  const blocksOf = (sd: SdParameters): number =>
    Math.ceil(Math.min(sd.size ?? Infinity, findLun(setup, sd).size) / unit);
  const families = groupBy(sds, (sd) => ('dedupratio' in sd || 'dedupsets' in sd ? sd.name : ''));

  for (const [name, members] of families) {
    const settings = { ...general, ...members[0] };
    const ratio = settings.dedupratio ?? 1;
    if (ratio === 1) continue;
    const blocks = members.reduce((sum, sd) => sum + blocksOf(sd), 0);
    const wanted = countDedupSets(settings.dedupsets ?? DEFAULT_SETS, blocks);
    const sets = Math.max(1, Math.floor(Math.min(wanted, blocks / ratio)));
    const uniqueShare = Math.max(0, 1 / ratio - sets / blocks);
    const family =
      1 + setup.job.plan.places.findIndex((at) => at.section === 'sd' && at.name === name);
    let firstBlock = 0;
    for (const sd of members) {
      dedups.set(sd.name, { unit, uniqueShare, sets, family, firstBlock });
      firstBlock += blocksOf(sd);
    }
  }
  return dedups;
}

/** A percentage reads as a negative number too. */
function countDedupSets(sets: Plain, blocks: number): number {
  const amount = Number.parseFloat(String(sets));
  return amount < 0 || String(sets).endsWith('%') ? (blocks * Math.abs(amount)) / 100 : amount;
}
