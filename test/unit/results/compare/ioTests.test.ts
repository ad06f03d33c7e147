import { join } from 'node:path';
import { expect, it } from 'vitest';
import { pastedSource } from '#results/import/source';
import { comparisonText } from '#report/text/comparison';
import { compareSides } from '#results/compare';
import { importSource } from '#results/import';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';

const table = (heading, mib, write, read) => `${heading}
 Test I/O on file length ${mib}.0Mb with transfer size 0.50Mb ( ${2 * mib} segments) and 10000 seeks
 Test name Description Time/s Rate/(Mb)/s
 SW Sequential write, 1 process file 1 ${(mib / write).toFixed(2)} ${write}.00
 SR Sequential read, 1 process file 1 ${(mib / read).toFixed(2)} ${read}.00
 SL Seek, 1 process 0.10 100000.00
`;

async function side(name, ...tables) {
  const { folder } = bench();
  const store = new Store(folder);
  const source = pastedSource(join(folder, `${name}.txt`), Buffer.from(tables.join('')));
  await importSource(source, { store, plan: async () => undefined });
  return { name, records: store.list().records };
}

it('I/O tests are compared by length, in their own units, and not by what a cache did', async () => {
  const comparison = compareSides(
    await side(
      'SSD',
      table('small file', 200, 100, 2000),
      table('large file', 10_240, 200, 4000),
      table('two at once', 10_240, 80, 4000),
    ),
    await side('RAID', table('small', 200, 150, 1000), table('large', 10_240, 360, 2000)),
  );
  const text = comparisonText(comparison);
  expect(text).toMatch(/SW on 10 GiB .* 200 MiB\/s +360 MiB\/s +\+80%\n/);
  expect(text).toMatch(/SL on 200 MiB .* 100,000 seeks\/s/);
  expect(text).toContain('heading: large file → large');
  expect(text).not.toContain('IOPS');
  expect(comparison.unmatched.a[0]).toBe('SW on 10 GiB (two at once)');
  expect(comparison.conclusion).toContain(
    'The measured change in throughput ranged from +50% to +80%. Repeat both sides at least 3 times. This leaves out 4 points that probably measured a cache.',
  );
});
