// What the built-in engine makes of a file system profile, before any process starts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { builtinEngine } from '#run/engines/builtin';
import * as control from '#engine/filesystem/controlFile';
import { ANCHOR, TreeLayout, DEFAULT_MASKS } from '#engine/filesystem/layout';
import { toInterval } from '#engine/filesystem';
import * as sizes from '#engine/filesystem/sizes';
import {
  listFileApproximations,
  translateFileJob,
} from '#run/engines/builtin/filesystem/translate';
import { FORMATTED, RECORDED, treeProfile } from '#test/support/trees';
import { jobFor, PROBE, replay, setupFor, underlined } from '#test/support/engines';

const runsOf = (text) => translateFileJob(jobFor(text)).runs;

function treeOf(fsd) {
  const [{ trees }] = runsOf(`fsd=f,anchor=a,${fsd}\nfwd=w,fsd=f\nrd=r,fwd=w,fwdrate=1`);
  const layout = new TreeLayout(trees[0].spec);
  const fullSizes = new Float64Array(layout.files);
  sizes.drawSizes(trees[0].spec.sizes, fullSizes);
  return {
    ...trees[0],
    layout,
    fullSizes,
    created: sizes.createdFiles(fullSizes, trees[0].totalsize),
  };
}

describe('A tree', () => {
  it.each(FORMATTED)('has the names and sizes that Vdbench gives $fsd', ({ fsd, files }) => {
    const { layout, fullSizes, created } = treeOf(fsd);
    const pathOf = (file) => layout.directoryPath(layout.directoryOf(file)) + layout.fileName(file);
    expect([...created].map((file) => `${pathOf(file)} ${fullSizes[file]}`).toSorted()).toEqual(
      files,
    );
  });

  it('has the working set that Vdbench was seen to use, and with % the other files', () => {
    const shape = 'depth=2,width=2,files=5,sizes=(4k,50,12k,50)';
    const used = ({ created, fullSizes, wss }) => [...sizes.workingSet(created, fullSizes, wss)];
    expect(used(treeOf(`${shape},wss=25`))).toEqual([4, 6, 11, 12, 14]);
    expect(used(treeOf(`${shape},wss=25%`))).toHaveLength(15);
  });

  it('finds each directory and file again by its name', () => {
    const count = fc.integer({ min: 1, max: 4 });
    const shapes = fc.record({
      depth: count,
      width: count,
      files: count,
      isEveryLevel: fc.boolean(),
    });
    const findsAll = (shape) => {
      const layout = new TreeLayout({ ...shape, ...DEFAULT_MASKS, sizes: [1] });
      for (let directory = 0; directory < layout.directories; directory++) {
        const name = layout.directoryPath(directory).split('/').at(-2);
        expect(layout.directoryNamed(name, layout.parentOf(directory))).toBe(directory);
        expect(layout.parentOf(directory)).toBeLessThan(directory);
      }
      const last = layout.files - 1;
      expect(layout.fileNamed(layout.fileName(last), layout.directoryOf(last))).toBe(last);
      expect(layout.fileNamed(layout.fileName(last + 1), layout.directories)).toBeUndefined();
      expect(layout.directoryNamed(`vdb.1_${shape.width + 1}.dir`, ANCHOR)).toBeUndefined();
    };
    fc.assert(fc.property(shapes, findsAll), { seed: 1, numRuns: 30 });
  });

  it('takes no other name for its own, however like it', () => {
    const { layout } = treeOf('files=1');
    const names = ['vdb_notes.file', 'vdb_f0001.file.bak', 'vdb.mine.dir', 'vdbX1_1.dir'];
    expect(names.map((name) => layout.kindOf(name))).toEqual(names.map(() => undefined));
    expect(['vdb_f123456.file', 'vdb.9_12.dir'].map((name) => layout.kindOf(name))).toEqual([
      'file',
      'directory',
    ]);
  });
});

describe('The control file', () => {
  const text = readFileSync(join(RECORDED, 'control.txt'), 'utf8');
  const { spec, fullSizes, created } = treeOf(FORMATTED.find(({ fsd }) => /60k/.test(fsd)).fsd);
  const present = fullSizes.map((size, file) => (created.includes(file) ? size : control.MISSING));

  it.each([
    ['as Vdbench wrote it', text],
    ['from Windows', text.replaceAll('\n', '\r\n')],
  ])('is read %s', (_, written) => {
    const { shape, fileLines } = control.parseControlFile(written);
    expect(control.shapeText(shape)).toBe('depth=2,width=2,files=5,sizes=(4k,50,12k,50)');
    expect(control.decodeFileLines(fileLines, fullSizes)).toEqual(present);
  });

  it('is read as it was written, short files too', () => {
    const contents = { entryCounts: new Int32Array(6), sizes: present.with(0, 100), fullSizes };
    const { fileLines } = control.parseControlFile(control.controlFileText('end', spec, contents));
    expect(control.decodeFileLines(fileLines, fullSizes)).toEqual(contents.sizes);
  });

  it('gives only the shape once it is cut off or changed, and is told from other text', () => {
    for (const damaged of [text.slice(0, -30), text.replace('\nf\n', '\nn\n')]) {
      expect(control.parseControlFile(damaged)).toMatchObject({
        shape: { files: 5 },
        fileLines: undefined,
      });
    }
    expect(control.parseControlFile('my notes')).toBeUndefined();
  });
});

describe('The work of a run', () => {
  const TWO = 'fsd=a,anchor=a,openflags=o_direct\nfsd=b,anchor=b\n';
  const workloadsOf = (text, run = -1) => runsOf(TWO + text).at(run).workloads;

  it('divides threads and shares over fsds and operations', () => {
    const even = workloadsOf(
      'fwd=w,fsd=*,threads=9\nrd=r,fwd=w,fwdrate=9,operations=(read,getattr)',
    );
    expect(even.map(({ threads, share }) => `${threads} ${share}`)).toEqual(
      Array(4).fill('2 0.25'),
    );
    const skewed = workloadsOf('fwd=x,fsd=*,skew=80\nfwd=y,fsd=a\nrd=r,fwd=*,fwdrate=9');
    expect(skewed.map(({ threads, share }) => [threads, share])).toEqual([
      [1, 0.4],
      [1, 0.4],
      [1, 0.2],
    ]);
  });

  it.each([
    ['', '', { threads: 8, size: 131072, flags: ['o_direct'] }],
    ['fwd=format,xf=1m', '', { threads: 1, size: 1048576, flags: ['o_direct'] }],
    [
      'fwd=default,th=3,xf=8k\nfwd=format,openflags=fsync',
      '',
      { threads: 3, size: 131072, flags: ['fsync'] },
    ],
    [
      'fwd=format,openflags=fsync',
      ',openflags=o_sync',
      { threads: 1, size: 131072, flags: ['o_sync'] },
    ],
  ])('formats with the settings of "%s%s"', (format, rd, expected) => {
    const text = `${format}\nfwd=w,fsd=a,openflags=o_dsync\nrd=r,fwd=w,fwdrate=9,format=yes${rd}`;
    const [{ threads, xfersizes, flags }] = workloadsOf(text, 0);
    expect({ threads, size: xfersizes[0].size, flags }).toEqual(expected);
  });

  it.each([
    ['yes', true, 'files', 2],
    ['only', true, 'files', 1],
    ['restart', false, 'files', 2],
    ['(restart,only)', false, 'files', 1],
    ['clean', true, 'nothing', 1],
    ['directories', true, 'directories', 2],
    ['(only,limited)', true, 'files', 1],
  ])('knows format=%s', (words, deletes, builds, count) => {
    const runs = runsOf(treeProfile({ rds: [`format=${words}`] }));
    expect(runs).toHaveLength(count);
    expect(runs[0].format).toEqual({ deletes, builds });
    expect(runs[0].intervals).toBe(words.includes('limited') ? 2 : undefined);
  });

  it('comes back to a directory that was not ready, whatever fileselect says', () => {
    const [{ fileselect }] = workloadsOf(
      'fwd=w,fsd=a,operation=rmdir,fileselect=(random,once)\nrd=r,fwd=w,fwdrate=9',
    );
    expect(fileselect).toEqual({ order: 'random', isOnce: false });
  });

  it('follows the loops over the tree', () => {
    const loops = 'fordepth=2,forwidth=3,forfiles=(4,5),forsizes=1m,fortotalsize=50%,forwss=2m';
    const runs = runsOf(
      treeProfile({ fsd: 'totalsize=16m,sizes=4m', rds: [`format=yes,${loops}`] }),
    );
    expect(runs.map(({ trees }) => trees[0].spec.files)).toEqual([4, 4, 5, 5]);
    const spec = { depth: 2, width: 3, sizes: [2 ** 20] };
    expect(runs[1].trees[0]).toMatchObject({ spec, totalsize: 2 ** 23, wss: 2 ** 21 });
  });

  it('changes only the trees that the plan lists', () => {
    const setup = setupFor(`${TWO}fwd=w,fsd=a,operation=copy,target=b\nrd=r,fwd=w,fwdrate=9`);
    expect(translateFileJob(setup.job).runs[0].trees.map(({ isChanged }) => isChanged)).toEqual([
      false,
      true,
    ]);
    const job = { ...setup.job, plan: { ...setup.job.plan, writes: [] } };
    expect(() => translateFileJob(job)).toThrow('The plan does not list the write to b.');
  });

  it('says where a format has fewer threads than asked', () => {
    const setup = setupFor(
      'fsd=f,anchor=a,count=(1,40)\nfwd=w,fsd=*\nrd=r,fwd=w,fwdrate=9,format=yes',
    );
    expect(listFileApproximations(setup.job, translateFileJob(setup.job))).toEqual([
      'A format uses 3 threads for each fsd, and not 8.',
    ]);
  });
});

describe('The built-in engine, on a file system profile', () => {
  it.each([
    ['validate=yes', { top: 'validate=yes' }],
    ['journal=yes', { top: 'journal=yes' }],
    ['dedupratio=2', { top: 'dedupratio=2,dedupunit=4k' }],
    ['log=yes', { fsd: 'log=yes' }],
    ['mask=(vdb%04x.file,vdb%02d_%02d.dir)', { fsd: 'mask=(vdb%04x.file,vdb%02d_%02d.dir)' }],
    [
      'mask=(vdb/../%04d.file,vdb%02d_%02d.dir)',
      { fsd: 'mask=(vdb/../%04d.file,vdb%02d_%02d.dir)' },
    ],
    ['operation=put', { fwd: 'operation=put' }],

    ['threads=200', { fwd: 'threads=200' }],
    ['files=9000000', { fsd: 'width=4,files=9000000' }],
    ['fwd=w', { fwd: 'operation=copy' }],
    ['hd=one', { top: 'hd=one,system=localhost,jvms=2', fsd: 'shared=yes' }],
  ])('refuses %s on its line', (item, { top = '', ...parts }) => {
    const text = `${top}\n${treeProfile({ rds: [''], ...parts })}`;
    const problems = builtinEngine.findUnsupported(jobFor(text), PROBE);
    expect(problems.map((problem) => underlined(problem, text))).toContain(item);
  });

  it('counts what is asked for, and lists what is done on the way', () => {
    const setup = setupFor(treeProfile({ rds: ['operations=(read,getattr)'] }));
    const reading = (operation, ios, totalMs, bytes = 0) => {
      const own =
        operation === 'read' ? { reads: ios, readMs: totalMs } : { writes: ios, writeMs: totalMs };
      const counts = { ios, totalMs, bytes, reads: 0, readMs: 0, writes: 0, writeMs: 0, ...own };
      return { fwd: 'w', fsd: 'f', operation, ...counts };
    };
    const groups = [
      reading('read', 6, 6, 2 ** 20),
      reading('getattr', 2, 10),
      reading('open', 3, 90),
    ];
    const sample = { number: 2, seconds: 1, cpuPct: 5, groups };
    const interval = toInterval(sample, translateFileJob(setup.job).runs[0]);
    const log = [{ type: 'start', run: 0 }, { type: 'interval', ...interval }, { type: 'done' }];
    const [point] = replay(
      builtinEngine,
      setup,
      log.map((line) => JSON.stringify(line)).join('\n'),
    ).points;
    expect(point.metrics).toMatchObject({
      iops: 8,
      latencyMs: 2,
      mibPerSec: 1,
      readPct: 100,
      cpuPct: 5,
    });
    expect(point.operations.open).toMatchObject({ iops: 3, latencyMs: 30 });
    expect(point.operations.getattr).not.toHaveProperty('readPct');
    expect([point.workloads.w.iops, point.storage.f.iops]).toEqual([8, 8]);
  });
});
