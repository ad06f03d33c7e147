import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bench, saying } from '#test/support/cli';
import { allTests, describeNeeding } from '#test/support/needs';
import { profile } from '#test/support/profiles';
import { serveSsh, sshd } from '#test/support/sshd';

const RUN = ['run', 'p.vdb', '--engine=builtin', '--format=json'];

async function lab(text) {
  const place = bench({ 'p.vdb': text });
  const server = await serveSsh(place);
  const targets = { lab: { ...server.settings, workDir: undefined } };
  place.write('benchlens.json', { targets, defaultTarget: 'lab' });
  return { ...place, ...server };
}

async function giveUpAndResume(text) {
  const place = await lab(text('600'));
  const command = place.start(RUN);
  const said = await saying(command, /rd1 · warming/);
  const file = join(place.env.BENCHLENS_RUN_DIR, 'work', 'a.dat');
  expect(said).toContain(`a.dat is ${file} on lab. That is usually on the system disk.`);

  place.cut();
  expect((await place.start(['cancel'])).stderr).toMatch(/may still be running.*--give-up/);
  const { answer } = await place.json('cancel', '--give-up');
  expect(answer.status).toBe('interrupted');
  expect(answer.problems[0].message).toMatch(/^Stopped following .* still be running on lab/);
  await command;
  const left = place.processes();
  expect(left).not.toEqual([]);

  place.mend();
  place.write('p.vdb', text('601'));
  const resumed = place.start(['resume', answer.id]);
  expect(await saying(resumed, /rd1 · warming/)).not.toMatch(/waits for its turn/);
  expect(place.processes().filter((pid) => left.includes(pid))).toEqual([]);
  await place.start(['cancel']);
}

describeNeeding(sshd, 'A run whose target is lost', () => {
  it('is given up, and ended by the Resume, which knows its scratch file', () =>
    giveUpAndResume((seconds) => profile({ rd: `elapsed=${seconds}` })));

  describe.runIf(allTests)('for longer', () => {
    it('is given up and resumed in the same way during a search', () =>
      giveUpAndResume((seconds) =>
        profile({ rd: `iorate=max,elapsed=${seconds}` }).replace(
          'rd=',
          '# benchlens-search p99<=5ms\nrd=',
        ),
      ));

    it('stays in the queue', async () => {
      const place = await lab(profile());
      place.write('long.vdb', profile({ rd: 'elapsed=600' }));
      await saying(place.start(['run', 'long.vdb', '--engine=builtin']), /rd1/);
      const command = place.start(RUN);
      await saying(command, /waits for its turn/);
      place.cut();
      await saying(command, /stays in the queue/);
      place.mend();
      await place.start(['cancel']);
      expect(JSON.parse((await command).stdout).status).toBe('completed');
    });
  });
});
