import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { benchmarkView } from '#report/benchmark';
import { computeAdvantage } from '#results/benchmarks/advantage';
import { CORPUS, corpus, describeIf } from '#test/support/needs';
import { read, recordOf } from '#test/support/importing';

const file = (path) => readFileSync(join(CORPUS, 'other', path));

describeIf(corpus, 'Public results of other benchmarks', () => {
  it.each([
    ['winsat/chinese-full.txt', /on D: · random 16k read 674.46 MB/],
    ['winsat/english-short-form.txt', /sequential 64k write 39.67 MB/],
    ['winsat/german-seq-write.txt', /on C: · sequential 64k write 2,719.26 MB\/s$/],
    ['spec-sfs2014/report-vda-flattened.txt', /peak 3,400 streams.* response time 50.07 ms/],
    ['spec-sfs2014/sfssum_eda.txt', /peak 50 job sets · 22,501 file/],
    ['spec-sfs2014/sfssum_swbuild.xml', /SWBUILD · peak 1 build · 500 file/],
    ['specstorage2020/sfssum_eda_blended.txt', /2020 EDA_BLENDED · peak 1 job set · 450 file/],
    ['abaqus/6.14.dat', /under 1 s.* CPU 1.4 s · fitted in memory/],
    ['abaqus/2017-heat.msg', / 17 s.* CPU 16.9 s · fitted in memory/],
    ['abaqus/2017-heat.log', / 30 s \(the time from/],
    ['ansys/17.2-solve.out', / 12 s.* CPU 11.47 s · fitted in memory/],
    ['ansys/19.2-solve.out', / 22 s.* fitted in memory/],
    ['ansys/2021r1-solve.out', / 4 s.* fitted in memory/],
    ['nastran/msc2019-static.f04', /static · 2 s.* fitted in memory/],
    ['nastran/msc2019-static.log', /static · 10.29 s.* fitted in memory/],
    ['nastran/simcenter2020.log', / 22.01 s/],
  ])('%s', async (path, headline) => {
    const record = await recordOf(file(path));
    expect(record.status).toBe('completed');
    expect(benchmarkView(record).headline).toMatch(headline);
    expect(JSON.stringify(record)).not.toMatch(/licen[cs]e\d|license\.example|LocalHost|0{8}-0{8}/);
  });

  it.each([
    ['abaqus', 3],
    ['ansys', 3],
    ['nastran', 3],
    ['spec-sfs2014', 3],
    ['winsat', 5],
  ])('the folder %s has %i runs', async (folder, runs) => {
    const names = readdirSync(join(CORPUS, 'other', folder));
    const files = Object.fromEntries(names.map((name) => [name, file(join(folder, name))]));
    expect((await read(files)).records).toHaveLength(runs);
  });

  it('RAID 0 has an advantage of 103% over RAID 1 in sequential writes', async () => {
    const { records } = await read(file('winsat/win7-raid1-raid0.txt'));
    const { table } = computeAdvantage(
      ...records.map((record) => ({ name: '', records: [record] })),
    );
    expect(table.rows[2]).toEqual([
      'Sequential 64k write',
      'higher',
      '97.07 MB/s',
      '197.47 MB/s',
      '+103%',
    ]);
  });
});
