// Disks and files that several hosts share. A disk that is idle on one can be mounted on the next.
import { posix } from 'node:path';
import { listed } from '#common/words';
import type { BlockDevice, PathFacts, Probe } from '../targets/target';
import type { PathInspection } from '../preflight/paths';

/** A machine that has answered. */
export interface OtherMachine extends PathInspection {
  readonly name: string;
  readonly probe: Probe;
}

/** Adds the uses that other machines make of the same disks, which are matched by WWID. */
export function withUsesElsewhere(
  inspection: PathInspection,
  others: readonly OtherMachine[],
): PathInspection {
  const touched = inspection.touched.map(({ use, facts }) => {
    const elsewhere = others.flatMap(({ name, probe }) =>
      withoutOwnMaps(probe.devices.filter((device) => isSameDevice(device, facts.device)))
        .filter(({ uses }) => uses.length > 0)
        .map(({ path, uses }) => `${name} has the same disk as ${path}, where ${listed(uses)}`),
    );
    const uncheckedElsewhere = others
      .filter(({ probe }) => probe.devices.some((device) => isSameDevice(device, facts.device)))
      .flatMap(({ name, probe }) =>
        (probe.unchecked ?? []).map((text) => `On ${name}, which has the same disk: ${text}`),
      );
    const unchecked = [...(facts.unchecked ?? []), ...uncheckedElsewhere];
    return { use, facts: { ...facts, uses: [...facts.uses, ...elsewhere], unchecked } };
  });
  return { ...inspection, touched };
}

/** The other machines whose part of the run reaches the same disk or file. */
export function findSharingHosts(facts: PathFacts, others: readonly OtherMachine[]): string[] {
  const isSame = (other: PathFacts): boolean =>
    other.device
      ? isSameDevice(other.device, facts.device)
      : other.stamp !== '' && other.stamp === facts.stamp;
  return others
    .filter(({ touched }) => touched.some((entry) => isSame(entry.facts)))
    .map(({ name }) => name);
}

/** The paths to a disk are always held by its multipath map. Only what uses the map counts. */
function withoutOwnMaps(namesOfOneDisk: readonly BlockDevice[]): BlockDevice[] {
  const holdings = namesOfOneDisk
    .filter(({ serial }) => serial?.startsWith('mpath-'))
    .map(({ path }) => `it is held by ${posix.basename(path)}`);
  return namesOfOneDisk.map((device) => ({
    ...device,
    uses: device.uses.filter((use) => !holdings.includes(use)),
  }));
}

function isSameDevice(one: BlockDevice, other: BlockDevice | undefined): boolean {
  if (one.serial === undefined || other?.serial === undefined) return false;
  const isSameDisk = normalizeWwid(one.serial) === normalizeWwid(other.serial);
  return isSameDisk && one.partition === other.partition && one.size === other.size;
}

/** A multipath map spells the WWID of its paths in a way of its own. */
function normalizeWwid(serial: string): string {
  return serial.replace(/^(naa\.|mpath-3)/, '');
}
