import { chmodSync, chownSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, it, vi } from 'vitest';
import { expandPaths } from '#run/preflight/variables';
import { withPrompts } from '#run/targets/prompts';
import { ShellTarget } from '#run/targets/shellTarget';
import { accounts, atTerminal, createAccount, findLeaks, UID } from '#test/support/account';
import { bench, BENCHLENS, measured, processesWith, saying, until } from '#test/support/cli';
import { loopDevice } from '#test/support/devices';
import { allTests, describeNeeding } from '#test/support/needs';
import { digestOf, profile, reasonIn } from '#test/support/profiles';
import { screenAfter } from '#test/support/screen';
import { serveSsh } from '#test/support/sshd';

const RUN = ['run', 'p.vdb', '--engine=builtin'];
const NOPASSWD = 'bench ALL=(ALL) NOPASSWD: ALL';
const LOGIN = /Log in to lab:[^]*assword: $/;
const SUDO = /sudo on lab:[^]*Password for sudo: $/;

async function lab({ byKey = false, server = [], sudo = true, ...options } = {}) {
  const place = bench({ 'p.vdb': profile() });
  const account = createAccount(place, options);
  const method = options.needsCode ? 'KbdInteractiveAuthentication' : 'PasswordAuthentication';
  const ssh = await serveSsh(place, {
    prefix: account.prefix,
    searchPath: `${account.home}:${process.env.PATH}`,
    lines: [
      ...server,
      'UsePAM yes',
      `${method} yes`,
      `PubkeyAuthentication ${byKey ? 'yes' : 'no'}`,
    ],
  });
  const settings = { ...ssh.settings, user: 'bench', sudo, workDir: join(account.home, 'work') };
  const attach = (more) =>
    place.write('benchlens.json', {
      targets: { lab: { ...settings, ...more } },
      defaultTarget: 'lab',
    });
  attach();
  const shells = () => processesWith('SSH_CONNECTION=', place.top);
  return { ...place, ...ssh, ...account, settings, attach, shells };
}

const onDevice = (device, rd = 'elapsed=2') =>
  `sd=sd1,lun=${device},openflags=o_direct\nwd=wd1,sd=sd1,rdpct=0\nrd=rd1,wd=wd1,iorate=100,${rd}\n`;

describeNeeding(accounts, 'An ordinary account', () => {
  it('runs on a device with two passwords, through a lost connection, and leaks neither', async () => {
    const place = await lab();
    const { password, sudoPassword } = place;
    const { device, name } = loopDevice(place, 'disk');
    const before = digestOf(device);
    place.write('p.vdb', onDevice(device, 'elapsed=4'));
    writeFileSync(join(place.top, 'ssh', 'known_hosts'), '');

    const terminal = atTerminal(place, RUN);
    await terminal.answer(/Log in to lab:[^]*SHA256:[^]*Type yes/, 'yes');
    await terminal.answer(LOGIN, 'wrong');
    await terminal.answer(/not accepted[^]*assword: $/, password);
    await terminal.answer(SUDO, 'touch typed');
    await terminal.answer(/not accepted[^]*sudo: $/, sudoPassword);
    await terminal.answer(/Runs as: root, through sudo[^]*Type /, name);
    await terminal.sees(/rd1 · warming up/);
    expect(place.count('sshd passed')).toBe(1);
    expect(findLeaks([password, sudoPassword], [place.top])).toEqual([]);
    place.cut();
    await terminal.sees(/reconnecting/i);
    place.mend();

    const { exitCode, shown } = await terminal.ended;
    expect([exitCode, shown]).toEqual([0, expect.not.stringContaining('$(ü)')]);
    expect(['sshd failed', 'sshd passed', 'sudo failed'].map(place.count)).toEqual([1, 2, 1]);
    expect(existsSync(join(place.home, 'typed'))).toBe(false);
    const [record] = (await place.json('results')).answer;
    expect([record.status, measured(record)[0].intervals.length]).toEqual(['completed', 4]);
    expect(digestOf(device)).not.toBe(before);
    expect(findLeaks([password, sudoPassword], [place.top])).toEqual([]);
  });

  it('spends no attempt without a terminal, or on a prompt that is declined', async () => {
    const place = await lab();
    expect(reasonIn(await place.json(...RUN)).message).toMatch(
      /asks for a password.*at a terminal/,
    );
    const first = atTerminal(place, ['doctor']);
    await first.sees(LOGIN);
    first.press('\u0003');
    expect(await first.ended).toEqual({ exitCode: 1, shown: expect.stringMatching(/needs-login/) });

    const second = atTerminal(place, ['doctor']);
    await second.answer(LOGIN, place.password);
    await second.sees(SUDO);
    second.press('\u0004');
    expect((await second.ended).exitCode).toBe(1);
    // The shared connection serves the next command too.
    expect(reasonIn(await place.json(...RUN))).toMatchObject({
      code: 'needs-login',
      message: expect.stringMatching(/^sudo on lab needs a password/),
    });
    expect(['failed', 'sshd passed'].map(place.count)).toEqual([0, 1]);

    const third = atTerminal(place, ['doctor']);
    await third.answer(SUDO, 'wrong');
    await third.sees(SUDO);
    third.press('\u0003');
    expect((await third.ended).shown).toMatch(/sudo on lab did not accept the password/);
    await until('the end of sudo', () => place.shells().length === 0);
    expect(place.count('failed')).toBe(1);
  });

  it('tries a password that has been changed once, however many calls are waiting', async () => {
    const place = bench();
    const account = createAccount(place);
    const runs = `BENCHLENS_RUN_DIR=${place.env.BENCHLENS_RUN_DIR}`;
    const settings = { kind: 'exec', command: [...account.asAccount, 'env', runs], sudo: true };
    const call = () => new ShellTarget({ name: 'lab', settings }).identify('/', []);
    const ask = vi.fn(async () => account.sudoPassword);
    await withPrompts({ ask }, () => Promise.all([call(), call(), call()]));
    await call();
    account.setPasswords(account.password, 'changed');
    const later = await Promise.allSettled([call(), call(), call()]);
    expect(later.map(({ reason }) => reason.code)).toEqual(Array(3).fill('needs-login'));
    await until('the end of sudo', () => processesWith(runs).length === 0);
    expect([ask.mock.calls.length, account.count('failed')]).toEqual([1, 1]);
  });

  it.runIf(allTests)(
    'never sends a one-time code again, and logs in a second time beyond MaxSessions',
    async () => {
      const place = await lab({ needsCode: true, sudo: false, server: ['MaxSessions 1'] });
      place.write('p.vdb', profile({ rd: 'elapsed=2' }));
      const terminal = atTerminal(place, RUN);
      place.issueCode('111111');
      await terminal.answer(LOGIN, place.password);
      await terminal.answer(/Verification code: $/, '111111');
      await terminal.sees(/^\s*Log in to lab:\s+\S+ Verification code: $/);
      place.issueCode('222222');
      terminal.press('222222\r');
      expect((await terminal.ended).exitCode).toBe(0);
      expect(['failed', 'sshd passed'].map(place.count)).toEqual([0, 2]);
    },
  );

  it('logs in once with an ssh that cannot share its connection, as on Windows', async () => {
    const place = await lab({ needsCode: true });
    place.attach({ sshArgs: [...place.settings.sshArgs, '-S', 'none'] });
    place.write('p.vdb', profile({ sd: 'lun="ü b.dat",size=4m', rd: 'elapsed=4' }));
    const terminal = atTerminal(place, RUN);
    place.issueCode('111111');
    await terminal.answer(LOGIN, place.password);
    await terminal.answer(/Verification code: $/, '111111');
    await terminal.answer(SUDO, place.sudoPassword);
    await terminal.sees(/rd1 · warming up/);
    expect(findLeaks([place.password, place.sudoPassword], [place.top])).toEqual([]);
    place.cut();
    await terminal.sees(/reconnecting/i);
    place.issueCode('222222');
    place.mend();
    await terminal.answer(/Verification code: $/, '222222');
    const { exitCode, shown } = await terminal.ended;
    expect(exitCode, shown).toBe(0);
    // The progress bar has made way for the prompt.
    expect(screenAfter(shown)).not.toMatch(/[█░]/);
    expect(['failed', 'sshd passed'].map(place.count)).toEqual([0, 2]);
    expect(readdirSync(place.settings.workDir)).toEqual(['ü b.dat']);
    await until('the end of every shell', () => place.shells().length === 0);
  });

  it.runIf(allTests)('is asked for the password of a jump host too', async () => {
    const place = await lab({ sudo: false, server: ['DisableForwarding no'] });
    place.attach({ sshArgs: [...place.settings.sshArgs, '-J', 'bench@unknown'] });
    const terminal = atTerminal(place, ['doctor']);
    await terminal.answer(/host 'unknown[^]*Type yes/, 'yes');
    await terminal.answer(/bench@unknown's password: $/, place.password);
    await terminal.answer(/bench@lab's password: $/, place.password);
    expect((await terminal.ended).exitCode).toBe(0);
    expect(['failed', 'sshd passed'].map(place.count)).toEqual([0, 2]);
  });

  it.runIf(allTests)("is asked for a key's passphrase", async () => {
    const place = await lab({ byKey: true, sudo: false });
    execaSync('ssh-keygen', ['-p', '-P', '', '-N', 'open up', '-f', join(place.top, 'ssh/user')]);
    const terminal = atTerminal(place, ['doctor']);
    await terminal.answer(/Enter passphrase for key .*: $/, 'open up');
    expect((await terminal.ended).exitCode).toBe(0);
  });

  it.runIf(allTests)('leaves nothing when its terminal is closed at a prompt', async () => {
    const place = await lab();
    const terminal = atTerminal(place, RUN);
    await terminal.sees(LOGIN);
    const asking = () => processesWith('BENCHLENS_ASKPASS_ADDRESS=', place.top);
    const environment = readFileSync(`/proc/${asking()[0]}/environ`, 'utf8');
    const folder = dirname(/BENCHLENS_ASKPASS_ADDRESS=([^\0]+)/.exec(environment)[1]);
    const own = processesWith(place.env.BENCHLENS_STATE_DIR).find((pid) =>
      readFileSync(`/proc/${pid}/cmdline`, 'utf8').startsWith(`${process.execPath}\0${BENCHLENS}`),
    );
    process.kill(own, 'SIGHUP');
    await until('the end of ssh', () => asking().length === 0);
    expect([existsSync(folder), place.count('failed')]).toEqual([false, 0]);
  });

  it.runIf(allTests)('knows the scratch file of an unfollowed run once sudo is on', async () => {
    const place = await lab({ byKey: true, sudo: false, sudoers: NOPASSWD });
    place.write('p.vdb', profile({ rd: 'elapsed=3' }));
    const first = place.start(RUN);
    await saying(first, /rd1 · /);
    first.kill('SIGKILL');
    place.attach({ sudo: true });
    const { exitCode, stderr } = await place.start(RUN);
    expect(exitCode, stderr).toBe(0);
  });

  it("takes a scratch folder from the account's own variables under sudo", async () => {
    const place = await lab({ byKey: true, sudoers: NOPASSWD });
    const address = { name: 'lab', settings: place.settings, home: place.folder };
    const parts = [{ text: '/scratch/' }, { text: '$USER', variable: 'USER' }];
    const paths = await expandPaths([{ path: '/scratch/$USER', parts }], address);
    expect(paths).toEqual(['/scratch/bench']);
  });

  it('is told to use sudo for a device, and why sudo cannot be used', async () => {
    const place = await lab({ byKey: true });
    place.write('p.vdb', onDevice(loopDevice(place, 'disk').device));
    const failure = async () => Object.values(reasonIn(await place.json(...RUN))).join(' ');
    place.setSudoers(`Defaults requiretty\n${NOPASSWD}`);
    expect(await failure()).toMatch(/no-sudo .*!requiretty/);
    place.setSudoers('bench ALL=(ALL) NOPASSWD: /bin/true');
    const terminal = atTerminal(place, ['doctor']);
    await terminal.answer(SUDO, place.password);
    expect((await terminal.ended).shown).toMatch(/may not use it to run sh as root/);
    place.setSudoers('root ALL=(ALL) ALL');
    const stranger = atTerminal(place, ['doctor']);
    await stranger.answer(SUDO, place.password);
    expect((await stranger.ended).shown).toMatch(/may not use it/);
    place.attach({ sudo: false });
    expect(await failure()).toMatch(/no-permission .*set "sudo": true/);
  });

  it("finds the account's programs, but runs none as root that another account can replace", async () => {
    const place = await lab({ byKey: true, sudoers: `Defaults use_pty\n${NOPASSWD}` });
    const fio = join(place.home, 'fio');
    writeFileSync(fio, `#!/bin/sh\nid -u >${fio}.ran\necho fio-3.33\n`, { mode: 0o755 });
    const describeFio = async () =>
      (await place.json('doctor')).answer.engines.find(({ name }) => name === 'fio');
    chownSync(fio, UID + 1, 0);
    expect((await describeFio()).problem).toContain(`another account can change ${fio}.`);
    chownSync(fio, UID, UID);
    chmodSync(place.home, 0o777);
    expect((await describeFio()).problem).toContain(`another account can change ${place.home}.`);
    expect(existsSync(`${fio}.ran`)).toBe(false);
    chmodSync(place.home, 0o775);
    expect(await describeFio()).toMatchObject({ version: '3.33' });
    expect(readFileSync(`${fio}.ran`, 'utf8')).toBe('0\n');
    expect(statSync(place.settings.workDir).uid).toBe(UID);
  });

  it("on this machine, makes its own runs wait for root's, and keeps its files its own", async () => {
    const place = bench({ 'p.vdb': profile({ rd: 'elapsed=600' }) });
    const account = createAccount(place, { sudoers: NOPASSWD });
    const targets = { root: { kind: 'local', sudo: true } };
    place.write('benchlens.json', { targets });
    place.write('own.vdb', profile({ sd: 'lun=own.dat,size=4m', rd: 'elapsed=2' }));
    for (const folder of [place.folder, place.env.BENCHLENS_STATE_DIR]) account.own(folder);
    const copy = join(place.top, 'dist');
    cpSync(dirname(BENCHLENS), copy, { recursive: true });
    cpSync(process.execPath, join(copy, 'node'));
    const [program, ...words] = [...account.asAccount, join(copy, 'node'), `${copy}/benchlens.js`];
    const start = (...args) =>
      execa(program, [...words, ...args], { cwd: place.folder, env: place.env, reject: false });

    const asRoot = start(...RUN, '--target=root');
    await saying(asRoot, /rd1 · warming up/);
    const own = start('run', 'own.vdb', '--engine=builtin');
    await saying(own, /waits for its turn/);
    asRoot.kill('SIGINT');
    expect([(await asRoot).exitCode, (await own).exitCode]).toEqual([130, 0]);
    const places = [place.folder, place.env.BENCHLENS_STATE_DIR];
    const ofRoot = execaSync('find', [...places, '-uid', '0', '-printf', '%f\n']).stdout;
    expect(ofRoot.split('\n').filter((name) => !/\.vdb$|^benchlens.json$/.test(name))).toEqual([
      expect.stringMatching(/\.dat$/),
    ]);
    expect((await start('scratch', '--remove', '--yes')).exitCode).toBe(0);
    expect(readdirSync(place.folder).filter((name) => name.endsWith('.dat'))).toEqual([]);
  });
});
