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

interface KeptProfile {
  /** The id of the record that it was kept with. */
  readonly record: string;
  readonly name: string;
  readonly text: string;
}

/** A label, and a profile that an earlier release kept, may hold a secret. */
export function readReportInput(store: Store, sides: readonly Side[]): ReportInput {
  const records = sides.flatMap((side) => side.records.toReversed());
  // Thousands of records may keep the same text, which is searched for secrets only once.
  const hidden = new Map<string, string[]>();
  const profiles = [...new Map(records.map((one) => [one.id, one]))].flatMap(([id, record]) => {
    const kept = listKeptProfiles(store.folderOf(id));
    const texts = kept.map(({ path }) => readFileSync(path, 'utf8'));
    const recorded = readSecrets(store.folderOf(id), record);
    const key = JSON.stringify([texts, recorded.values]);
    const shown = hidden.get(key) ?? hideInTexts(texts, recorded);
    hidden.set(key, shown);
    return kept.map(({ name }, index) => ({ record: id, name, text: shown[index] ?? '' }));
  });
  return { sides: sides.map(hideInLabels), profiles };
}

function hideInTexts(texts: readonly string[], recorded: Secrets): string[] {
  const secrets = recorded.with(Secrets.find(texts).values);
  return texts.map((text) => secrets.hide(text));
}

function hideInLabels({ name, records, ...sampling }: Side): Side {
  const hidden = records.map((one) => ({ ...one, label: one.label && hideSecrets(one.label) }));
  return { ...sampling, name: hideSecrets(name), records: hidden };
}
