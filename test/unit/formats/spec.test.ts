import { describe, expect, it } from 'vitest';
import { benchmarkView } from '#report/benchmark';
import { faultOf, figuresOf, read, recordOf, upTo } from '#test/support/importing';
import { LOADS, sfssum, sfssumXml, specReport } from '#test/support/formatTexts';

describe('A SPEC summary', () => {
  it.each([
    ['text', sfssum()],
    ['text without its header', sfssum().split('\n').slice(2).join('\n')],
    ['text without line breaks', sfssum().replaceAll('\n', ' ')],
    ['wrapped text', sfssum().replaceAll('VDI ', '\nVDI\n')],
    ['XML', sfssumXml()],
    ['XML in one long line', sfssumXml().replaceAll('\n', ' '.repeat(200))],
  ])('as %s has its peak and its response time from valid points alone', async (_, text) => {
    const record = await recordOf(text);
    expect(record).toMatchObject({ engine: 'spec-sfs', engineVersion: '2014' });
    expect(record.identity).toBe((await recordOf(sfssum())).identity);
    const metrics = { iops: 4000, mibPerSec: 40, latencyMs: 5, elapsedSec: 300 };
    expect(figuresOf(record)[2]).toEqual({ name: 'VDI', ...metrics });
    // (1,000 × 1.5 + 2,000 × 3.5) ÷ 3,000
    expect(record.points[2].benchmark.overallResponseMs).toBe(2.833333);
    const { headline, curve } = benchmarkView(record);
    expect(headline).toMatch(/peak 40 desktops · 4,000 file operations.* 2.83 ms$/);
    expect(curve.points.slice(2)).toEqual([
      { x: 4000, y: 5, label: '40 desktops', isValid: true },
      { x: 4900, y: 30, label: '50 desktops', isValid: false },
    ]);
  });

  it('has no peak without a valid point, and no response time without two', async () => {
    const headlineOf = async (loads) => benchmarkView(await recordOf(sfssum(loads))).headline;
    expect(await headlineOf(LOADS.slice(3))).toMatch(/VDI · no valid point$/);
    expect(await headlineOf([[1, 100, 1]])).toMatch(/peak 1 desktop · 100 file operations\/s$/);
  });

  it('does not count a point that fell short, though its mark is lost', async () => {
    const { points } = await recordOf(sfssum([LOADS[0], [20, 1500, 9]]));
    expect(points[1].verdicts[0].message).toMatch(/1,500 of the 2,000 requested/);
    const cut = await recordOf(upTo(sfssum(), 'INV'));
    expect([points[1], cut.points[3]].map(({ benchmark }) => benchmark.isValid)).toEqual([
      false,
      false,
    ]);
  });

  it('is doubted where a cut may have taken the last mark', async () => {
    expect((await recordOf(upTo(sfssum(), 'VDI '))).warnings[0]).toMatch(/INVALID_RUN/);
    expect((await recordOf(sfssum(LOADS.slice(0, 3)))).warnings).toBeUndefined();
  });

  it('has a record for each run that was appended to it', async () => {
    const { records } = await read(sfssum() + sfssum(LOADS.slice(1)) + sfssum(LOADS, 'MY_MIX'));
    expect(records.map(({ points }) => `${points.length} ${points[0].name}`)).toEqual([
      '4 VDI',
      '3 VDI',
      '4 MY_MIX',
    ]);
  });

  it.each([
    ['is cut in a row', upTo(sfssum(), '4900.0'), /cut short, in row 4/],
    ['is cut in a name', upTo(sfssum(LOADS, 'EDA_BLENDED'), 'EDA'), /cut short, in row 4/],
    ['lacks a figure', sfssum().replace('2000.000', ''), /damaged: row 2/],
    ['has no row', sfssum([]), /without any rows/],
    ['is cut XML', upTo(sfssumXml(), '</run>'), /cut short/],
    ['is XML without a rate', sfssumXml().replace('2000.000', ''), /lacks its load, rate/],
    ['is only the settings', 'LOAD=1\nINCR_LOAD=1\nPASSWORD=x\n', /settings, not a result/],
  ])('is refused if it %s', async (_, text, message) => {
    expect(await faultOf(text)).toMatch(message);
  });
});

describe('A published SPEC report', () => {
  it.each([
    ['as it is', specReport(), '2020'],
    ['in one long line', `${'x '.repeat(5000)}${specReport().replace(/\s+/g, ' ')}`, '2020'],
    ['of 2014', specReport('SPEC SFS2014'), '2014'],
  ])('is read %s', async (_, text, engineVersion) => {
    const record = await recordOf(text);
    expect(record.engineVersion).toBe(engineVersion);
    expect(figuresOf(record)[2]).toEqual({
      name: 'SWBUILD',
      iops: 4000,
      mibPerSec: 500,
      latencyMs: 5,
    });
    expect(benchmarkView(record).headline).toMatch(/peak 40 builds.* 2.83 ms$/);
  });

  it.each(['256', '4000', ' 51', 'Performance'])('is refused if it ends at "%s"', async (end) => {
    expect(await faultOf(upTo(specReport(), end))).toMatch(/cut short/);
  });
});
