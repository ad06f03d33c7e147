import { resolve } from 'node:path';
import { reasonOf } from '../../../server/src/common/errors';
import { recordText } from '../report/recordText';
import { importPath } from '../results/importers';
import { Unreadable } from '../results/importers/importer';
import { Store, type Stored } from '../results/store';
import { EXIT, type ResultsOptions } from './options';
import { planOfText } from './planOfText';
import { Failure, print, printJson } from './output';

export async function importResults(
  paths: readonly string[],
  { format, label }: ResultsOptions & { readonly label?: string },
): Promise<number> {
  const store = new Store(Store.rootFor(process.cwd(), process.cwd()));
  const records: Stored[] = [];
  for (const path of paths) {
    try {
      records.push(...(await importPath(resolve(path), { store, label, plan: planOfText })));
    } catch (error) {
      throw new Failure(error instanceof Unreadable ? EXIT.failure : EXIT.usage, reasonOf(error));
    }
  }
  if (format === 'json') printJson(records);
  else print(records.map((record) => recordText(record)).join('\n\n'));
  return EXIT.success;
}
