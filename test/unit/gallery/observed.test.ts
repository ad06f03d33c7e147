import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sumBy } from '#common/lists';
import { writeObservedProfile } from '#gallery/observed';
import { meanTransfer, workloadShare } from '#run/engines/fio/streams';
import { listVisibleFindings, loadLanguage } from '#server';

const adapter = await loadLanguage('vdbench');
const files = { read: () => ({ cause: 'missing' }), exists: () => false, list: () => [] };

const requests = (kind, iops, bytes, queueDepth = 0) => ({
  kind,
  iops,
  bytesPerSec: iops * bytes,
  queueDepth,
});
const load = (all, more = {}) => ({
  device: 'sda',
  source: 'over 5 s',
  requests: all,
  rates: [],
  notes: [],
  ...more,
});

/** The parameters of the profile's one run. It must have no error or warning. */
function imitated(observed, answers = {}) {
  const text = writeObservedProfile(observed, answers);
  const analysis = adapter.createAnalyser()(
    { path: '/b/p.vdb', text, encoding: 'utf-8' },
    { files },
  );
  const findings = listVisibleFindings(analysis, '/b/p.vdb', []);
  expect(findings.filter(({ severity }) => /error|warning/.test(severity))).toEqual([]);
  const { runs } = adapter.buildPlan(analysis).plan;
  return { text, ...runs.find(({ kind }) => kind !== 'format').parameters };
}

describe('A profile from an observed load', () => {
  it('checks clean, and has the rate, the share, the sizes and the depth of any load', () => {
    const direction = fc.record({
      iops: fc.integer({ min: 100, max: 30_000_000 }).map((hundredths) => hundredths / 100),
      bytes: fc.integer({ min: 512, max: 2 * 1024 ** 2 }),
      depth: fc.integer({ min: 0, max: 1280 }).map((tenths) => tenths / 10),
    });
    const property = fc.property(direction, direction, (read, write) => {
      const iops = read.iops + write.iops;
      const { rd, wds, sds } = imitated(
        load([
          requests('reads', read.iops, read.bytes, read.depth),
          requests('writes', write.iops, write.bytes, write.depth),
        ]),
      );
      expect(Math.abs(rd.iorate / iops - 1)).toBeLessThan(0.03);
      const readPct = sumBy(wds, (wd) => workloadShare(wd, wds) * wd.rdpct);
      expect(Math.abs(readPct - (100 * read.iops) / iops)).toBeLessThan(
        wds.length > 1 ? 0.01 : 0.51,
      );
      for (const wd of wds) {
        const { bytes } = wd.rdpct > 0 ? read : write;
        expect(Math.abs(meanTransfer(wd) / bytes - 1)).toBeLessThan(0.025);
      }
      const spare = sumBy(sds, ({ threads }) => threads) - read.depth - write.depth;
      if (readPct > 0 && readPct < 100) expect(Math.abs(spare - 1)).toBeLessThan(1.001);
    });
    fc.assert(property, { seed: 17, numRuns: 150 });
  });

  it('is one workload on one file where reads and writes have one size', () => {
    const all = [requests('reads', 700, 8192, 5.2), requests('writes', 300, 8200, 2.7)];
    expect(imitated(load(all), { place: '/mnt/a b', size: '1g' })).toMatchObject({
      wds: [{ rdpct: 70, xfersize: 8192 }],
      sds: [{ lun: '/mnt/a b/observed.dat', size: 1024 ** 3, threads: 8 }],
    });
  });

  it('says what is unknown, and keeps a name inside its comment', () => {
    const more = { device: '$x,lun=/dev/sda', rates: [10, 190] };
    const { text, wds } = imitated(load([requests('both', 100, 4096)], more));
    expect(wds).toMatchObject([{ rdpct: 100 }]);
    expect(text).toMatch(
      /does not separate reads from writes[^]*from 10 to 190 IOPS[^]*How random/,
    );
    expect(text).not.toContain('lun=/dev');
  });

  it('is refused for an idle device', () => {
    const idle = load([requests('reads', 0, 0), requests('writes', 0.2, 4096)]);
    expect(() => writeObservedProfile(idle, {})).toThrow(/sda was idle, with 0.2 IOPS over 5 s/);
  });
});
