// What a report is built from. No other file of the model reads the disk.
import { readFileSync } from 'node:fs';
import { hideSecrets, Secrets } from '#common/secrets';
import type { Side } from '#results/compare/comparison';
import { listKeptProfiles, readSecrets } from '#results/store/recordFiles';
import type { Store } from '#results/store';

export interface ReportInput {
  readonly sides: readonly Side[];
  readonly profiles: readonly KeptProfile[];
}

export interface KeptProfile {
  /** The id of the record that it was kept with. */
  readonly record: string;
  readonly name: string;
  readonly text: string;
}

/** A label, and a profile that an earlier release kept, may hold a secret. */
export function readReportInput(store: Store, sides: readonly Side[]): ReportInput {
  const ids = new Set(sides.flatMap(({ records }) => records.map(({ id }) => id).toReversed()));
  const profiles = [...ids].flatMap((id) => {
    const kept = listKeptProfiles(store.folderOf(id)).map(({ name, path }) => ({
      record: id,
      name,
      text: readFileSync(path, 'utf8'),
    }));
    const written = Secrets.find(kept.map(({ text }) => text));
    const secrets = readSecrets(store.folderOf(id)).with(written.values);
    return kept.map((profile) => ({ ...profile, text: secrets.hide(profile.text) }));
  });
  return { sides: sides.map(hideInLabels), profiles };
}

function hideInLabels({ name, records }: Side): Side {
  return {
    name: hideSecrets(name),
    records: records.map((record) => ({
      ...record,
      label: record.label && hideSecrets(record.label),
    })),
  };
}
