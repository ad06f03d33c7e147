import { describe, expect, it } from 'vitest';
import { vdbenchEngine } from '#run/engines/vdbench';
import { SINCE } from '#run/engines/vdbench/unsupported';
import * as file from '#server/languages/vdbench/keywords/sections/file';
import * as general from '#server/languages/vdbench/keywords/sections/general';
import * as hosts from '#server/languages/vdbench/keywords/sections/hosts';
import * as raw from '#server/languages/vdbench/keywords/sections/raw';
import * as run from '#server/languages/vdbench/keywords/sections/run';
import {
  jobFor,
  planFor,
  PROBE,
  probeWith,
  refusalOf,
  setupFor,
  underlined,
} from '#test/support/engines';

const SWEEP = `
sd=default,size=1m,threads=2
sd=a,lun=/d/a
sd=b,lun=/d/b
wd=reads,sd=a
wd=writes,sd=b,rdpct=0
rd=default,elapsed=10,iorate=(100,200)
rd=first,wd=reads,forxfersize=(4k,8k)
rd=default,elapsed=20
rd=second,wd=writes,pause=9`;

const TREE = 'fsd=f,anchor=/d/f\nfwd=w,fsd=f\n';
const RAW = 'sd=s,lun=/d/s\nwd=w,sd=s\n';

function flat(text, options) {
  return vdbenchEngine.prepare(setupFor(text, options)).files['flat.vdb'];
}

/** What a run does, apart from its names, its links, its pauses and the ban on formats. */
function essence({ kind, parameters }) {
  const { rd, general: _general, base: _base, wds, ...rest } = parameters;
  const [startcmd, endcmd] = [rd.startcmd, rd.endcmd].map((words = []) =>
    [words].flat().filter((word) => !/GUARD_HOOK|^master$/.test(word)),
  );
  const format = rd.format?.filter((word) => word !== 'once');
  const sds = rest.sds.map((sd) => ({ ...sd, lun: '' }));
  return {
    kind,
    rd: { ...rd, format, startcmd, endcmd },
    wds: wds.map((wd) => ({ ...wd, name: '' })),
    rest: { ...rest, sds },
  };
}

function commandsIn(text) {
  const { commands } = planFor(flat(text));
  return commands.map(({ command }) => command.replace('exec sh $GUARD_HOOK ', ''));
}

function finished(text, count) {
  const { runs } = jobFor(text);
  return runs.slice(0, count).map((done) => ({ ...done, name: done.rd, complete: true }));
}

describe('the flat profile, planned again, is the job', () => {
  it.each([
    ['a sweep under templates', SWEEP],
    ['one rd', SWEEP, { request: { rds: ['second'] } }],
    ['a smoke test', SWEEP, { request: { smoke: true } }],
    ['repeats', SWEEP, { request: { repeat: 3 } }],
    ['the rest of a sweep', SWEEP, { finished: finished(SWEEP, 3) }],
    ['curves in a loop', `${RAW}rd=r,wd=w,iorate=curve,curve=(25,50),forthreads=(1,2)`],
    ['rates in percent', `${RAW}rd=r,wd=w,iorate=(1000,50%)`],
    ['a variable rate', `${RAW}rd=r,wd=w,iorate=(10,5,90,5),distribution=variable`],
    ['odd loops', `${RAW}rd=r,wd=w,iorate=9,seekpct=-1,forcompression=(30,50),forrdpct=(0,70%)`],
    ['copies', 'sd=s*,lun=/d/s*,count=(1,3)\nsd=t,lun=/d/t\nwd=w,sd=*\nrd=r,wd=w,iorate=9'],
    ['sds dealt out', 'sd=a-1,lun=/d/a\nsd=b,lun=/d/b\nrd=r,sd=range,iorate=9'],
    ['an open parenthesis', `${RAW}rd=r,wd=w,iorate=9,startcmd=a(b\nelapsed=4`],
    ['names that collide', `${RAW}rd=r,wd=w,iorate=(1,2)\nrd=r_1,wd=w,iorate=3`],
    [
      'overlapping rds',
      `${RAW}wd=v,sd=s,rdpct=0\nrd=a,wd=w,iorate=9\nrd=b,wd=*,iorate=9\nrd=c,wd=v,iorate=9`,
    ],
    ['a format for each point', `${TREE}rd=r,fwd=w,fwdrate=max,format=yes,forfiles=(2,3)`],
    ['one format', `${TREE}rd=r,fwd=w,fwdrate=(1,2),format=(restart,once)`],
    ['formats alone', `${TREE}rd=r,fwd=w,fwdrate=9,format=only,fordepth=(1,2),forsizes=(8k,1m)`],
    ['operations', `${TREE}rd=r,fwd=w,fwdrate=9,foroperations=(read,getattr)`],
    [
      'a copy',
      'fsd=f,anchor=/d/f\nfsd=g,anchor=/d/g\nfwd=w,fsd=f,operation=copy,target=g\nrd=r,fwd=w,fwdrate=9',
    ],
    [
      'includes and variables',
      'include=disks\nwd=w,sd=s,xfersize=$size  remark\nrd=r,wd=w,iorate=9,startcmd="echo a=b,c"',
      { includes: { disks: 'sd=s,\n  lun=/d/$name' }, variables: { size: '8k', name: 'x' } },
    ],
  ])('for %s', (_, text, options) => {
    const again = planFor(flat(text, options));
    expect(again.runs.map(essence)).toEqual(jobFor(text, options).runs.map(essence));
  });
});

describe('the flat profile', () => {
  it('has nothing of the rds that are left out', () => {
    const text = flat(SWEEP, { request: { rds: ['first'] } });
    expect(text).not.toMatch(/\/d\/b|writes|second/);
  });

  it('forbids a format unless the pre-flight has planned one', () => {
    expect(flat(SWEEP)).toMatch(/^formatsds=no$/m);
    expect(flat(SWEEP, { luns: { '/d/a': { fillFrom: 0 } } })).not.toContain('formatsds');
  });

  it("has only the plan's commands", () => {
    const text = `${RAW}rd=default,startcmd=old\nrd=default,startcmd=new\nrd=r,wd=w,iorate=9`;
    expect(commandsIn(text)).toEqual(['release', 'new', 'begin', 'end']);
  });

  it('calls the guard around each point, and pauses before its next check', () => {
    const text = `${RAW}wd=v,sd=s,rdpct=0\nrd=default,pause=3\nrd=a,wd=v,iorate=9\nrd=b,wd=w,iorate=curve,curve=(10,20)`;
    expect(commandsIn(text)).toEqual([
      'begin lun1',
      'end',
      'pause 0 3',
      'begin',
      'end',
      'pause 1 3 3 0',
    ]);
    expect(planFor(flat(text)).runs.map(({ pause }) => pause)).toEqual([0, 0, 0, 0]);
  });

  it('leaves the pause to Vdbench where the commands run on the hosts', () => {
    const { runs } = planFor(flat(`${RAW}rd=r,wd=w,iorate=(1,2),pause=3,endcmd=sync`));
    expect(runs.map(({ pause }) => pause)).toEqual([3, 3]);
  });

  it('leaves out the *pdm lines, and says so', () => {
    const setup = setupFor(`*pdm output /home\n${RAW}rd=r,wd=w,iorate=9`);
    const { files, approximations } = vdbenchEngine.prepare(setup);
    expect(files['flat.vdb']).not.toContain('pdm');
    expect(approximations).toEqual([expect.stringContaining('*pdm')]);
  });

  it('gives the last rd wds of its own where it shares only some', () => {
    const text = `${RAW}wd=v,sd=s\nrd=a,wd=w,iorate=9\nrd=b,wd=*,iorate=9`;
    const { runs } = planFor(flat(text));
    const names = runs.map(({ workloads }) => workloads.map(({ wd }) => wd));
    expect(names).toEqual([['w'], ['w_last', 'v_last']]);
  });

  it('names the real path, so that Vdbench knows a device behind a link', () => {
    const luns = { '/d/s': { path: '/dev/nvme9n9', kind: 'block' } };
    expect(flat(`${RAW}rd=r,wd=w,iorate=9`, { luns })).toContain('lun=/dev/nvme9n9\n');
  });

  it.each(['/a b', '/a[1]', '/a,b', '/é', '/$host', '/a\\b', "/it's", '/dev/shm/a'])(
    'reaches the file %s through a link',
    (path) => {
      const setup = setupFor(`${RAW}rd=r,wd=w,iorate=9`, { luns: { '/d/s': { path } } });
      const { files } = vdbenchEngine.prepare(setup);
      expect(files['flat.vdb']).toContain('lun=/runs/1/lun1\n');
    },
  );
});

describe('the Vdbench engine refuses', () => {
  it.each(['/my runs', '/runs;x', '/runs/é', 'runs'])('the run folder %s', (folder) => {
    const setup = setupFor(`${RAW}rd=r,wd=w,iorate=9`, { folder: `${folder}/1` });
    const objections = vdbenchEngine.findUnsupported(setup.job, { ...PROBE, runsFolder: folder });
    expect(objections).toMatchObject([{ code: 'unsafe-folder' }]);
    expect(refusalOf(() => vdbenchEngine.prepare(setup)).code).toBe('unsafe-folder');
  });

  it('a monitor file whose name a shell would split', () => {
    const job = jobFor(`monitor="a b"\n${RAW}rd=r,wd=w,iorate=9`);
    expect(vdbenchEngine.findUnsupported(job, PROBE)).toMatchObject([{ code: 'unsafe-folder' }]);
  });

  it.each([
    [{ strayFolder: 'vdb_backup' }, 'format', ['foreign-folder']],
    [{ strayFolder: 'vdb_backup' }, 'data', []],
    [{ linkInTree: 'vdb.1_1.dir' }, 'side', ['link-in-tree']],
  ])('an anchor with %j, for a write of kind %s', (facts, kind, codes) => {
    const touched = [{ use: { role: 'anchor', writes: new Set([kind]) }, facts }];
    expect(vdbenchEngine.findPathProblems(touched).map(({ code }) => code)).toEqual(codes);
  });

  it('a device that it would take for a file', () => {
    const setup = setupFor(`${RAW}rd=r,wd=w,iorate=9`, { luns: { '/d/s': { kind: 'block' } } });
    expect(refusalOf(() => vdbenchEngine.prepare(setup)).message).toMatch(/under \/dev/);
  });

  it.each([
    ['5.04.07', `loop=3\n${RAW}rd=r,wd=w,iorate=9`, 'loop=3'],
    ['5.04.06', `timeout=9\n${RAW}rd=r,wd=w,iorate=9`, 'timeout=9'],
    ['5.04.05', `${RAW}rd=r,wd=w,iorate=9,maxdata=50`, 'maxdata=50'],
  ])('on %s, what would not be the plan', (version, text, item) => {
    const objections = vdbenchEngine.findUnsupported(
      jobFor(text),
      probeWith({ vdbench: { version } }),
    );
    expect(objections.map((problem) => underlined(problem, text))).toEqual([item]);
  });

  it('a rate in percent without the run before it', () => {
    const text = `${RAW}rd=a,wd=w,iorate=max\nrd=b,wd=w,iorate=50%`;
    const job = jobFor(text, { request: { rds: ['b'] } });
    expect(vdbenchEngine.findUnsupported(job, PROBE)).toMatchObject([{ code: 'no-base-rate' }]);
    expect(vdbenchEngine.findUnsupported(jobFor(text), PROBE)).toEqual([]);
  });

  it('each keyword that the keyword table dates', () => {
    const tables = Object.entries({ ...file, ...general, ...hosts, ...raw, ...run });
    const dated = tables.flatMap(([section, keywords]) =>
      keywords.flatMap(({ name, since }) => (since ? [[section.toLowerCase(), name, since]] : [])),
    );
    expect(dated.map(([section, name]) => [section, name, SINCE[section]?.[name]])).toEqual(dated);
  });
});

describe("Vdbench's availability", () => {
  const old = { path: '/v', version: '5.04.05' };
  it.each([
    [{ vdbench: undefined }, /Vdbench is not installed.*"vdbench" to its path in benchlens\.json/],
    [
      { java: undefined, vdbench: { path: '/v' } },
      /needs Java, but it is not installed on the target/,
    ],
    [{ vdbench: old }, /5\.04\.05 does not run on Java 17\.0\.2\. Install Java 8/],
    [{ java: { version: '1.6.0_45' } }, /does not run on Java 1\.6/],
    [{ vdbench: { path: '/v', complaint: 'no main class' } }, /\/v does not start.*no main class/],
    [{ vdbench: { version: '5.04.03' } }, /too old/],
  ])('has a remedy for %j', (programs, remedy) => {
    expect(vdbenchEngine.availability(probeWith(programs)).problem).toMatch(remedy);
  });

  it.each(['1.8.0_392', '21'])('has 5.04.05 run on Java %s', (version) => {
    const probe = probeWith({ vdbench: old, java: { version } });
    expect(vdbenchEngine.availability(probe)).toEqual({ version: '5.04.05' });
  });
});
