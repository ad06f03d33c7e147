import * as z from 'zod/mini';
import type { RunRecord } from '#common/record';
import { sizeText } from '#common/words';

const device = z.looseObject({
  /** The lun or anchor, as the profile spells it. */
  name: z.string(),
  path: z.optional(z.string()),
  model: z.optional(z.string()),
  serial: z.optional(z.string()),
  firmware: z.optional(z.string()),
  size: z.optional(z.number()),
  fileSystemType: z.optional(z.string()),
});

type RecordedDevice = z.infer<typeof device>;

/** What each lun or anchor of a run really was. */
export function listDevices({ environment }: RunRecord): RecordedDevice[] {
  return [environment.devices ?? []].flat().flatMap((entry) => device.safeParse(entry).data ?? []);
}

export function deviceText({ name, path = name, size, firmware, ...rest }: RecordedDevice): string {
  const facts = [
    rest.model,
    rest.serial,
    firmware && `firmware ${firmware}`,
    size && sizeText(size),
    // The three share their magic number, and `stat` knows only two of them.
    rest.fileSystemType?.replace('ext2/ext3', 'ext2/3/4'),
  ].filter(Boolean);
  return facts.length > 0 ? `${path} (${facts.join(', ')})` : path;
}
