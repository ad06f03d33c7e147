// What the built-in engine asks of the kernel in a tree, and how its trees go with real Vdbench's.
import { readdirSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { bench, BENCHLENS, measured } from '#test/support/cli';
import { describeIf, describeNeeding, program, vdbench } from '#test/support/needs';
import { filesIn, FORMATTED } from '#test/support/trees';

const CALLS = 'openat,pread64,pwrite64,fsync,close,unlink,unlinkat,utimensat';

/** The calls on the files of each fsd, in short: `open RDONLY 0`, `pread 4096@0`. */
async function traced(text) {
  const place = bench({ 'p.vdb': text });
  const tracing = ['-ff', '-ttt', '-y', '-s0', '--seccomp-bpf', '-e', `trace=${CALLS}`];
  const command = [process.execPath, BENCHLENS, 'run', 'p.vdb', '--engine=builtin'];
  await execa('strace', [...tracing, '-o', join(place.top, 'trace'), ...command], {
    cwd: place.folder,
    env: place.env,
  });
  const lines = readdirSync(place.top)
    .filter((name) => name.startsWith('trace.'))
    .flatMap((name) => readFileSync(join(place.top, name), 'utf8').split('\n'))
    .toSorted();
  return (fsd) => lines.filter((line) => line.includes(`/${fsd}/vdb.1_1.dir/vdb_f`)).map(inShort);
}

function inShort(line) {
  const [, name] = / ([a-z]+?)(at|64)?\(/.exec(line);
  const [, size, offset] = /, (\d+), (\d+)\) = /.exec(line) ?? [];
  const flags = line.match(/(?<=O_)(RD\w+|CREAT|TRUNC|DSYNC|DIRECT)\b/g) ?? [];
  if (name === 'open') return `open ${flags.join('|')} ${Number(/_f(\d+)/.exec(line)[1])}`;
  return size ? `${name} ${size / 1024}k@${offset / 1024}k` : name;
}

describeNeeding(program('strace'), 'The built-in engine in a tree, traced', () => {
  it('makes the calls that fileio, fileselect, stopafter and the flags ask for', async () => {
    const fwds = {
      plain: 'openflags=o_direct',
      anew: 'operation=write,fileio=(sequential,delete),openflags=(o_sync,fsync)',
      random: 'fileio=random,rdpct=50,xfersize=4k',
      part: 'fileio=random,stopafter=40%,xfersize=4k',
      growing: 'operation=write,stopafter=2',
      touched: 'operation=setattr',
    };
    const names = Object.keys(fwds);
    const callsOn = await traced(`
      ${names.map((name) => `fsd=${name}_tree,anchor=${name},files=1,sizes=20k`).join('\n')}
      fsd=some,anchor=some,files=40,sizes=1k,wss=10
      fwd=format,threads=1
      fwd=default,xfersize=8k,fileselect=once
      ${names.map((name) => `fwd=${name},fsd=${name}_tree,${fwds[name]}`).join('\n')}
      fwd=few,fsd=some,operation=open
      rd=default,fwdrate=max,elapsed=60
      rd=built,fwd=(plain,anew,random,part,touched,few),format=yes
      rd=begun,fwd=growing,format=directories
      rd=again,fwd=growing,forthreads=(1,1)`);

    const formatting = ['open RDWR|CREAT 0', 'pwrite 20k@0k', 'close'];
    const inOrder = (call) => [`${call} 8k@0k`, `${call} 8k@8k`, `${call} 4k@16k`];
    expect(callsOn('plain')).toEqual([
      ...formatting,
      'open RDONLY|DIRECT 0',
      ...inOrder('pread'),
      'close',
    ]);
    expect(callsOn('anew').slice(3)).toEqual([
      'unlink',
      'open RDWR|CREAT|DSYNC 0',
      ...inOrder('pwrite'),
      'fsync',
      'close',
    ]);
    const anywhere = (calls, count) =>
      Array(count).fill(expect.stringMatching(`^(${calls}) 4k@(0|4|8|12|16)k$`));
    expect(callsOn('random').slice(3)).toEqual([
      'open RDWR 0',
      ...anywhere('pread|pwrite', 5),
      'close',
    ]);
    expect(callsOn('part').slice(3)).toEqual(['open RDONLY 0', ...anywhere('pread', 2), 'close']);
    const [first, second, last] = inOrder('pwrite');
    expect(callsOn('growing').filter((call) => call.startsWith('pwrite'))).toEqual([
      first,
      second,
      last,
      first,
      second,
    ]);
    expect(callsOn('touched').slice(3)).toEqual(['utimens']);
    expect(callsOn('some').filter((call) => call.startsWith('open RDONLY'))).toHaveLength(4);
  });
});

// Vdbench listens on every interface, and has no setting for that.
const addresses = Object.values(networkInterfaces()).flat();
const isolated = {
  isThere: vdbench.isThere && addresses.every(({ internal }) => internal),
  what: `${vdbench.what}, and a network namespace with only loopback (see docs/contributing.md)`,
};

describeIf(isolated, 'Real Vdbench and the built-in engine', () => {
  it.each([
    ['vdbench', 'builtin'],
    ['builtin', 'vdbench'],
  ])('agree on a tree that %s formats and %s reads', async (maker, reader) => {
    const local = { kind: 'local', vdbench: join(process.env.VDBENCH_HOME, 'vdbench') };
    const place = bench({
      'benchlens.json': { targets: { local } },
      'p.vdb': `${FORMATTED.map(({ fsd }, index) => `fsd=f${index},anchor=t${index},${fsd}`).join('\n')}
        fwd=format,threads=1
        fwd=w,fsd=*,xfersize=64k
        rd=make,fwd=w,fwdrate=max,format=only
        rd=use,fwd=w,fwdrate=900,elapsed=3`,
    });
    await place.json('run', 'p.vdb', '--rd=make', `--engine=${maker}`);
    const made = FORMATTED.map((_, index) => filesIn(place.path(`t${index}`)));
    expect(made).toEqual(FORMATTED.map(({ files }) => files));
    const { answer } = await place.json('run', 'p.vdb', '--rd=use', `--engine=${reader}`);
    expect(answer.status).toBe('completed');
    expect(Object.values(measured(answer)[0].storage).filter(({ iops }) => iops > 0)).toHaveLength(
      FORMATTED.length,
    );
  });
});
