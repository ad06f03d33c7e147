import { utimesSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Store } from '#results/store';
import { RecordCache } from '#results/store/recordCache';
import { bench } from '#test/support/cli';
import { profile } from '#test/support/profiles';
import { recorded } from '#test/support/records';

it('sees what another process stores without a file watcher, also in a new .benchlens', async () => {
  const { folder } = bench();
  const writer = new Store(folder);
  const cache = new RecordCache(new Store(folder), { changed() {}, failed: expect.unreachable });
  const after = async (change) => {
    // Two changes within one tick of the file system's clock would have the same time.
    if (writer.readStamp() !== '') utimesSync(writer.folderOf(''), 1, 1);
    cache.refresh();
    await cache.settled();
    change();
    cache.refreshIfChanged();
    await cache.settled();
    return cache.records.map(({ status, label }) => [status, label]);
  };
  const record = recorded(profile(), [1]);
  const start = () => writer.create({ ...record, status: 'running' }, { sources: [] });
  expect(await after(start)).toEqual([['running', undefined]]);
  expect(await after(() => writer.save(record))).toEqual([['completed', undefined]]);
  expect(await after(() => writer.setLabel(record.id, 'A'))).toEqual([['completed', 'A']]);
  expect(await after(() => writer.delete(record.id))).toEqual([]);
});
