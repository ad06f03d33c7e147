import { execa } from 'execa';
import { expect, it } from 'vitest';
import { listImportedPositions, parseSavedSubject, resolveSides } from '#editor/panel/subject';
import { toSavedSubject } from '#editor/panel/subject';
import { buildReport } from '#report/model';
import { matchResults } from '#results/match';
import { Store } from '#results/store';
import { bench } from '#test/support/cli';
import { importPath, tools } from '#test/support/importing';
import { describeNeeding, program } from '#test/support/needs';
import { planned } from '#test/support/fioLanguage';

const JOB = `# benchlens-sweep DEPTH=1,2,4
[r]
filename=f
size=1m
ioengine=libaio
rw=randread
iodepth=\${DEPTH}
`;

describeNeeding(program('fio'), 'A sweep that plain fio ran into several files', () => {
  it('is one curve in the panel, also after a reload', async () => {
    const place = bench({ 'p.fio': JOB });
    const store = new Store(place.folder);
    for (const DEPTH of ['1', '2', '4']) {
      const options = ['--output-format=json', `--output=o-${DEPTH}.json`, 'p.fio'];
      await execa('fio', options, { cwd: place.folder, env: { DEPTH } });
      await importPath(place.path(`o-${DEPTH}.json`), { store, ...tools });
    }
    const { records } = store.list();
    const [result] = matchResults(planned(JOB), records, { profile: 'p.fio' });
    const sides = [{ ids: records.map(({ id }) => id) }];
    const saved = toSavedSubject({ store, sides, sweep: listImportedPositions(result) });
    const state = JSON.parse(JSON.stringify({ generation: 1, subject: saved }));
    const { subject } = parseSavedSubject(state);
    const { view } = buildReport({ sides: resolveSides(subject, new Map()), profiles: [] });
    expect(view.sides[0].source).toMatch(/imported from 3 files/);
    const curves = view.sweeps.flatMap((sweep) => sweep.curves);
    expect(curves.map(({ steps }) => steps.map(({ label }) => label))).toEqual([
      ['DEPTH=1', 'DEPTH=2', 'DEPTH=4'],
    ]);
  });
});
