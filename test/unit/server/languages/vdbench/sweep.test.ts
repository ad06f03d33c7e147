// A profile for 80 SSDs that leaves its sds to another file, as Sun published one in 2009.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { corpus, CORPUS, describeIf } from '#test/support/needs';
import { applied, lines, planned, problems } from '#test/support/vdbenchLanguage';

const NAMES = Array.from({ length: 80 }, (_, index) => `sd${index + 1}`);
const SDS = lines(...NAMES.map((name) => `sd=${name},lun=${name}.dat,size=1g,openflags=o_direct`));

const OWN = lines(
  'wd=lookup,sd=(sd1-sd80),readpct=100,seekpct=100',
  'wd=update,sd=sd*,readpct=0,seekpct=100',
  'wd=mixed,sd=sd*,readpct=50,seekpct=100',
  'wd=scan,sd=(sd1-sd80),readpct=100,seekpct=0',
  'wd=load,sd=sd*,readpct=0,seekpct=0',
  'rd=default',
  '### small blocks',
  'rd=default,io=max,forth=(32),forx=(4K),in=6,el=30m,pause=20',
  'rd=lookups,wd=lookup',
  'rd=updates,wd=update',
  'rd=both,wd=mixed',
  '### large blocks',
  'rd=default,forx=(512k)',
  'rd=scans,wd=scan',
  'rd=loads,wd=load',
);

/** The transfer size, read share and random share of each run. */
const RUNS = [
  [4096, 100, 100],
  [4096, 0, 100],
  [4096, 50, 100],
  [524_288, 100, 0],
  [524_288, 0, 0],
];

function suite(read, rds) {
  it('reports the undefined sds on each wd, and nothing else', () => {
    expect(problems(read()).map(({ code, severity, span }) => [code, severity, span.line])).toEqual(
      [1, 2, 3, 4, 5].map((line) => ['unknown-name', 'error', line]),
    );
  });

  it('is sound once the quick fix has defined them', () => {
    const range = problems(read()).find(({ message }) => message.includes('77 more'));
    expect(problems(applied(read(), range.fixes[0]))).toEqual([]);
  });

  it('plans five runs with sd1 to sd80', () => {
    const { runs, totalSeconds } = planned(SDS + read());
    expect(runs).toMatchObject(
      RUNS.map(([xfersize, rdpct, seekpct], index) => ({
        rd: rds[index],
        elapsed: 1800,
        interval: 6,
        pause: 20,
        loops: { xfersize, threads: 32 },
        workloads: [{ sds: NAMES, xfersize, rdpct, seekpct }],
        parameters: { rd: { iorate: 'max' }, sds: NAMES.map((name) => ({ name, threads: 32 })) },
      })),
    );
    expect(totalSeconds).toBe(9000);
  });

  it('says that the second, third and fifth run overwrite every sd', () => {
    const overwritten = planned(SDS + read()).writes.filter(({ kind }) => kind === 'data');
    const writers = [rds[1], rds[2], rds[4]];
    expect(overwritten).toMatchObject(NAMES.map((name) => ({ name, rds: writers })));
  });
}

describe('a sweep over 80 sds', () => {
  suite(() => OWN, ['lookups', 'updates', 'both', 'scans', 'loads']);
});

describeIf(corpus, "Sun's profile", () => {
  const read = () => readFileSync(join(CORPUS, 'vdbench', 'sun-ssd-2009.vdb'), 'utf8');
  suite(read, ['run1_rm_80dr', 'run2_wm_80dr', 'run3_rwm_80dr', 'run4_rs_80dr', 'run5_ws_80dr']);
});
