// What people do to a lun while a run pauses. Each case runs on every engine, locally and over SSH.
import { copyFileSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { mkdirSync, writeFileSync } from 'node:fs';
import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { measured } from '#test/support/cli';
import { loopDevice, makeFileSystem, root } from '#test/support/devices';
import { describeIf } from '#test/support/needs';
import { digestOf, reasonIn } from '#test/support/profiles';
import { holdOpen, lab, MINE, pauseOf, twoPoints } from '#test/support/guard';

const FILE = 'lun=data.bin,size=4m';
const tries = (...command) => execaSync(command[0], command.slice(1), { reject: false });

const FILE_CASES = [
  ['mv', (mine, lun) => renameSync(mine, lun)],
  ['ln -sf', (mine, lun) => (rmSync(lun), symlinkSync(mine, lun))],
  ['rm and cp', (mine, lun) => (rmSync(lun), copyFileSync(mine, lun))],
  ['cp', copyFileSync],
  ['cp before a point that only reads', copyFileSync, { second: 'reads' }],
];

export function casesDuringRun(kind, engine) {
  it.each(FILE_CASES)('keeps a file that %s puts there, and does not adopt it', async (...row) => {
    const [, replace, options] = row;
    const place = await lab(kind, engine);
    place.write('mine', MINE);
    const running = place.run(twoPoints(FILE, options));
    await pauseOf(place);
    replace(place.path('mine'), place.path('data.bin'));

    const outcome = await running;
    expect(outcome.answer.status).toBe('failed');
    expect(reasonIn(outcome)).toMatchObject({ code: 'replaced', line: 1 });
    expect(measured(outcome.answer)).toMatchObject([{ name: 'one', complete: true }]);
    expect((await place.json('scratch', '--remove', '--yes')).answer).toEqual([]);
    expect(readFileSync(place.path('data.bin')).equals(MINE)).toBe(true);
    expect(place.processes()).toEqual([]);
  });

  it('stops for a program that has opened the file for writing', async () => {
    const place = await lab(kind, engine);
    const running = place.run(twoPoints(FILE));
    await pauseOf(place);
    await holdOpen(place.path('data.bin'), ['O_RDWR']);
    const before = digestOf(place.path('data.bin'));
    const { code, message } = reasonIn(await running);
    expect(`${code}: ${message}`).toMatch(/^in-use: .* open for writing in qemu-test/);
    expect(digestOf(place.path('data.bin'))).toBe(before);
  });

  if (engine !== 'fio') {
    it('keeps a file that was copied into the tree, and does not adopt it', async () => {
      const place = await lab(kind, engine);
      const rd = 'fwd=w,fwdrate=50,elapsed=2';
      const running = place.run(`fsd=f,anchor=tree,files=2,size=4m
fwd=w,fsd=f,operation=write
rd=one,${rd},format=only
rd=wait,${rd},pause=4
rd=two,${rd}`);
      await pauseOf(place, { after: /"run":1[^]*"done"|RD=wait[^]*avg_/ });
      place.write('tree/vdb.1_1.dir/vdb_f0000.file', MINE);
      expect(reasonIn(await running).code).toBe('replaced');
      expect((await place.json('scratch', '--remove', '--yes')).answer).toEqual([]);
      expect(readFileSync(place.path('tree/vdb.1_1.dir/vdb_f0000.file')).equals(MINE)).toBe(true);
    });

    it("does not format a tree that has taken the anchor's place", async () => {
      const place = await lab(kind, engine);
      place.write('theirs/vdb.1_1.dir/vdb_f0000.file', MINE);
      const rd = 'fwd=w,fwdrate=50,elapsed=2';
      const running = place.run(`fsd=f,anchor=tree,files=2,size=64k
fwd=w,fsd=f,operation=write
rd=one,${rd},format=only
rd=wait,${rd},pause=2
rd=two,${rd},format=yes`);
      await pauseOf(place, { after: /"run":1[^]*"done"|RD=wait[^]*avg_/ });
      renameSync(place.path('tree'), place.path('old'));
      renameSync(place.path('theirs'), place.path('tree'));
      expect(reasonIn(await running).code).toBe('replaced');
      expect((await place.json('scratch', '--remove', '--yes')).answer).toEqual([]);
      expect(readdirSync(place.path('tree'))).toEqual(['vdb.1_1.dir']);
      expect(readFileSync(place.path('tree/vdb.1_1.dir/vdb_f0000.file')).equals(MINE)).toBe(true);
    });
  }

  describeIf(root, 'on a device', () => {
    async function paused(flags = 'o_direct') {
      const place = await lab(kind, engine);
      const loop = loopDevice(place, 'disk');
      const text = twoPoints(`lun=${loop.device},offset=8m,openflags=${flags}`);
      makeFileSystem(loop.device);
      const running = place.run(text, `--allow-write=${loop.device}`);
      await pauseOf(place);
      return { ...place, ...loop, running };
    }

    it('lets nobody mount it, or attach another image in its place', async () => {
      const { device, running, path, write } = await paused();
      write('other.img', MINE);
      mkdirSync(path('mounted'));
      const mounting = tries('mount', '-o', 'ro', device, path('mounted'));
      if (!mounting.failed) tries('umount', path('mounted'));
      tries('losetup', '--detach', device);
      const attaching = tries('losetup', device, path('other.img'));
      const { answer } = await running;
      if (!attaching.failed) tries('losetup', '--detach', device);
      expect(mounting.stderr).toMatch(/busy/);
      expect(attaching.stderr).toMatch(/busy/);
      expect(answer.status).toBe('completed');
      expect(readFileSync(path('other.img')).equals(MINE)).toBe(true);
    });

    // Vdbench refuses buffered I/O on a device.
    if (engine !== 'vdbench')
      it("does not take its own cached pages for another program's writes", async () => {
        const place = await lab(kind, engine);
        const { device } = loopDevice(place, 'disk');
        await holdOpen(device, ['O_RDONLY']);
        const running = place.run(twoPoints(`lun=${device}`), `--allow-write=${device}`);
        await pauseOf(place);
        execaSync('sync', [device]);
        expect((await running).answer.status).toBe('completed');
      });

    it('stops when another program has written to it', async () => {
      const { device, running } = await paused('o_dsync');
      writeFileSync(device, Buffer.concat([MINE, MINE, MINE, MINE]), { flush: true });
      const before = digestOf(device);
      expect(reasonIn(await running).message).toMatch(/another program has written to/);
      expect(digestOf(device)).toBe(before);
    });
  });
}
