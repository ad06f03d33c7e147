// A process that stores records as fast as it can, until it is killed or has stored enough.
import { readFileSync } from 'node:fs';
import { Store } from '#results/store';

const [root, template, count] = process.argv.slice(2);
const store = new Store(root);
const record = JSON.parse(readFileSync(template, 'utf8'));

for (let stored = 0; stored < Number(count); stored++) {
  const id = Store.newId(new Date());
  store.create({ ...record, id, status: 'running', points: [] }, { sources: [], label: 'A' });
  store.save({ ...record, id });
  process.stdout.write(`${id}\n`);
}
