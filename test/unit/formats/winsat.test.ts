import { describe, expect, it } from 'vitest';
import { benchmarkView } from '#report/benchmark';
import { faultOf, figuresOf, read, recordOf, upTo } from '#test/support/importing';
import { winsat } from '#test/support/formatTexts';

const translated = winsat()
  .replaceAll('Running: Storage Assessment', "In esecuzione: Valutazione dell'unità")
  .replace(/(Average Read|Latency:).*?  /g, 'Verzögerung  ');

describe("WinSAT's text", () => {
  it('gives MB/s and latencies, with IOPS that are marked as derived, and no score', async () => {
    const record = await recordOf(winsat());
    expect(record).toMatchObject({ engine: 'winsat', status: 'completed' });
    expect(figuresOf(record)).toEqual([
      { name: 'Random 16k read', mibPerSec: 250, iops: 16_000, readPct: 100 },
      { name: 'Sequential 64k write', mibPerSec: 97.07, iops: 1553.12, readPct: 0 },
      { name: 'Read during sequential writes', latencyMs: 0.2 },
      { name: 'Latency, 95th percentile' },
      { name: 'Latency, maximum', latencyMaxMs: 4 },
      { name: 'Read during random writes', latencyMs: 0.25 },
    ]);
    expect(record.points[0].benchmark).toMatchObject({ derived: ['iops'], drive: 'E:' });
    const [rates, times] = benchmarkView(record).tables;
    expect(rates.header).toContain('IOPS (derived)');
    expect(times.rows[1]).toEqual(['Latency, 95th percentile', '0.5 ms']);
  });

  it.each([
    ['another language', translated],
    ['a Western code page', Buffer.from(translated, 'latin1')],
    ['GBK', Buffer.from(translated.replaceAll('Verzögerung', '\xd1\xd3\xb3\xd9'), 'latin1')],
    ['decimal commas', winsat().replace(/(\d)\.(\d)/g, '$1,$2')],
    ['no marks before its lines', winsat().replaceAll('> ', '')],
    ['no line breaks', winsat().replaceAll('\n', ' ')],
  ])('reads the same with %s', async (_, text) => {
    expect((await recordOf(text)).points).toEqual((await recordOf(winsat())).points);
  });

  it.each([
    ['whole', (text) => text],
    ['without their commands', (text) => text.replace(/^C:.*/gm, '')],
    ['as bare rows', (text) => text.replace(/^(?!> Disk).*/gm, '')],
  ])('has a record for each of several runs, %s', async (_, saved) => {
    const { records } = await read(saved(`${winsat()}And now:\n${winsat({ write: '197.47' })}`));
    expect(records.map(({ points }) => points[1].metrics.mibPerSec)).toEqual([97.07, 197.47]);
  });

  it('does not guess which translated latency is which, where one is missing', async () => {
    const record = await recordOf(translated.replace(/.*0\.200 ms.*\n/, ''));
    expect([record.points.length, record.warnings.length]).toEqual([2, 1]);
  });

  it('says so when it is cut short', async () => {
    const record = await recordOf(upTo(winsat(), ' 97.0'));
    expect([record.status, record.points.length]).toEqual(['interrupted', 1]);
    expect(await faultOf(upTo(winsat(), '02.25'))).toMatch(/no result: it is cut short/);
    const first = await recordOf(winsat() + upTo(winsat(), '02.25'));
    expect(first.warnings).toEqual([expect.stringMatching(/^Another run .* cut short/)]);
  });
});
