import { randomBytes } from 'node:crypto';
import { copyFileSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { measured } from '#test/support/cli';
import { loopDevice, root } from '#test/support/devices';
import { describeIf, isolatedVdbench } from '#test/support/needs';
import { reasonIn } from '#test/support/profiles';
import { casesDuringRun } from './duringRun';
import { lab, MINE, pauseOf, twoPoints } from '#test/support/guard';

const TREE = 'fsd=f,anchor=tree,files=2,size=64k\nfwd=w,fsd=f,operation=write';
const FORMAT = `${TREE}\nrd=one,fwd=w,fwdrate=50,elapsed=2,format=yes`;
const BACKUP = 'tree/vdb_backup/vdb.1_1.dir/vdb_f0000.file';

function hiddenWrites(kind) {
  it('refuses a format beside a folder whose name starts with vdb', async () => {
    const place = await lab(kind, 'vdbench');
    place.write(BACKUP, MINE);
    const { code, message } = reasonIn(await place.run(FORMAT, '--allow-write=tree'));
    expect(`${code}: ${message}`).toMatch(/^foreign-folder: .*delete the folder vdb_backup in/);
    expect(readFileSync(place.path(BACKUP)).equals(MINE)).toBe(true);
  });

  it('stops before a later format, where such a folder has come since the start', async () => {
    const place = await lab(kind, 'vdbench');
    const running = place.run(`${FORMAT},pause=2\nrd=two,fwd=w,fwdrate=50,elapsed=2,format=yes`);
    await pauseOf(place);
    place.write(BACKUP, MINE);
    expect(reasonIn(await running).code).toBe('foreign-folder');
    expect(readFileSync(place.path(BACKUP)).equals(MINE)).toBe(true);
  });

  it('refuses a tree with a link, also to read it', async () => {
    const place = await lab(kind, 'vdbench');
    place.write('tree/mine', MINE);
    symlinkSync('mine', place.path('tree/vdb_control.file'));
    const reading = `${TREE.replace('write', 'read')}\nrd=one,fwd=w,fwdrate=50,elapsed=2`;
    expect(reasonIn(await place.run(reading)).code).toBe('link-in-tree');
    expect(readFileSync(place.path('tree/mine')).equals(MINE)).toBe(true);
  });

  it('watches a file that a point does not write, also in a profile with hosts', async () => {
    const place = await lab(kind, 'vdbench');
    const running = place.run(`hd=localhost
sd=a,lun=a.bin,size=4m
sd=b,lun=b.bin,size=4m
wd=wa,sd=a,rdpct=0
wd=wb,sd=b,rdpct=0
rd=one,wd=wa,iorate=100,elapsed=2,interval=1
rd=two,wd=wb,iorate=100,elapsed=4,interval=1
rd=three,wd=wa,iorate=100,elapsed=2,interval=1`);
    await pauseOf(place, { after: /RD=two/ });
    await setTimeout(2000);
    place.write('a.bin', MINE);
    expect(reasonIn(await running).code).toBe('replaced');
    expect(readFileSync(place.path('a.bin')).equals(MINE)).toBe(true);
  });

  it('knows its journal again in the next run', async () => {
    const place = await lab(kind, 'vdbench');
    // Vdbench fails a run that reads no block it has written, so each write is read back.
    const text = `validate=read_after_write
journal=yes
sd=s,lun=data.bin,size=600m
wd=w,sd=s,rdpct=50,xfersize=64k
rd=one,wd=w,iorate=1000,elapsed=2`;
    for (const _ of ['creates its files', 'knows them again']) {
      const { answer, stderr } = await place.run(text);
      expect(answer.status, stderr).toBe('completed');
    }
    const paths = (await place.json('scratch')).answer.map(({ path }) => path.split('/').at(-1));
    expect(paths).toEqual(['data.bin', 's.jnl', 's.map']);
  });
}

function ownCommands(kind) {
  it.each(['', ',master'])('stops between commands of the profile%s too', async (where) => {
    const place = await lab(kind, 'vdbench');
    place.write('mine', MINE);
    const more = `,startcmd=("echo ran >>started"${where})`;
    const running = place.run(twoPoints('lun=data.bin,size=4m', { more }), '--allow-commands');
    await pauseOf(place);
    copyFileSync(place.path('mine'), place.path('data.bin'));
    expect(reasonIn(await running).code).toBe('replaced');
    expect(readFileSync(place.path('data.bin')).equals(MINE)).toBe(true);
    expect(readFileSync(place.path('started'), 'utf8')).toMatch(/^ran\n/);
  });

  it('stops after a pause that follows a command on the hosts', async () => {
    const place = await lab(kind, 'vdbench');
    const text = twoPoints('lun=data.bin,size=4m', { more: ',endcmd="true"' });
    const running = place.run(text, '--allow-commands');
    await pauseOf(place, { after: /Waiting 2 seconds/ });
    place.write('data.bin', MINE);
    expect(reasonIn(await running).code).toBe('replaced');
    expect(readFileSync(place.path('data.bin')).equals(MINE)).toBe(true);
  });

  it('adopts no file that has changed during a command, but one that has not', async () => {
    const place = await lab(kind, 'vdbench');
    place.write('mine', MINE);
    const text = `hd=localhost,jvms=2
sd=a,lun=a.bin,size=4m
sd=b,lun=b.bin,size=4m
wd=writes,sd=*,rdpct=0
wd=reads,sd=*
rd=one,wd=writes,iorate=max,elapsed=2,endcmd="true"
rd=two,wd=reads,iorate=100,elapsed=2,startcmd="cp mine a.bin"`;
    expect((await place.run(text, '--allow-commands')).answer.status).toBe('completed');
    expect((await place.json('scratch')).answer).toMatchObject([{ path: place.path('b.bin') }]);
  });

  it('lets the last command delete the lun, and keeps a large file that one has made', async () => {
    const place = await lab(kind, 'vdbench');
    place.write('trace', randomBytes(11 * 1024 ** 2));
    const last = 'endcmd=("rm data.bin","cp trace $output/trace.bin")';
    const { answer } = await place.run(
      `${last}\n${twoPoints('lun=data.bin,size=4m')}`,
      '--allow-commands',
    );
    expect([answer.status, existsSync(place.path('data.bin'))]).toEqual(['completed', false]);
    expect(readFileSync(answer.keptFiles[0].path).equals(readFileSync(place.path('trace')))).toBe(
      true,
    );
  });

  describeIf(root, 'on a device', () => {
    it('lets them have it exclusively, as an erase does', async () => {
      const place = await lab(kind, 'vdbench');
      const { device } = loopDevice(place, 'disk');
      const more = `,startcmd="blkdiscard ${device} && echo erased >>erased"`;
      const text = twoPoints(`lun=${device},openflags=o_direct`, { more });
      const { answer } = await place.run(text, '--allow-commands', `--allow-write=${device}`);
      expect(measured(answer).map(({ complete }) => complete)).toEqual([true, true]);
      expect(readFileSync(place.path('erased'), 'utf8')).toBe('erased\nerased\n');
    });
  });
}

describeIf(isolatedVdbench, 'The guard of Vdbench', () => {
  describe.each(['local', 'ssh'])('on a target of kind %s', (kind) => {
    casesDuringRun(kind, 'vdbench');
    hiddenWrites(kind);
    ownCommands(kind);
  });
});
