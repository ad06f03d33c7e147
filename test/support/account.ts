// The unprivileged account `bench`, which exists only in a mount namespace with its own passwd,
// shadow, sudoers and PAM rules. This machine's are not touched.
import { randomBytes } from 'node:crypto';
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { BENCHLENS, until } from './cli';
import { root } from './devices';
import { onPath, ROOT } from './needs';
import { sshd } from './sshd';

export const accounts = {
  isThere: root.isThere && sshd.isThere && ['sudo', 'perl', 'script', 'cc'].every(onPath),
  what: 'root, loop devices, sshd, sudo, perl, script and a C compiler',
  install: 'sudo apt-get install openssh-server sudo perl bsdutils gcc',
};

export const UID = 47_110;

/** sudo asks for root's password, so that a test can tell it from that of the login. */
export const WITH_PASSWORD = 'Defaults:bench rootpw\nbench ALL=(ALL) ALL';

export function createAccount({ top, env }, { sudoers = WITH_PASSWORD, needsCode = false } = {}) {
  const folder = join(top, 'etc');
  const path = (name) => join(folder, name);
  const home = join(top, 'account');
  // Each would do harm in a shell.
  const [password, sudoPassword] = [1, 2].map(() => `${randomBytes(9).toString('hex')} '"$(ü)`);
  const write = (name, text, mode = 0o644) => writeFileSync(path(name), `${text}\n`, { mode });
  const hash = (input) =>
    execaSync('perl', ['-e', 'print crypt(<STDIN>, q($6$rounds=1000$salt))'], { input }).stdout;
  const setPasswords = (own, ofSudo) =>
    write('shadow', `root:${hash(ofSudo)}:20000::::::\nbench:${hash(own)}:20000::::::`, 0o600);
  const setSudoers = (rules) =>
    write('sudoers', `Defaults secure_path=/usr/sbin:/usr/bin:/sbin:/bin, !fqdn\n${rules}`, 0o440);
  const own = (name) => {
    mkdirSync(name, { recursive: true });
    chownSync(name, UID, UID);
    return name;
  };

  chmodSync(top, 0o755);
  mkdirSync(path('pam.d'), { recursive: true });
  own(home);
  own(env.BENCHLENS_RUN_DIR);
  const users = readFileSync('/etc/passwd', 'utf8').match(/^(root|sshd|nobody):.*/gm);
  write('passwd', [...users, `bench:x:${UID}:${UID}::${home}:/bin/sh`].join('\n'));
  write('group', `root:x:0:\nbench:x:${UID}:`);
  setPasswords(password, sudoPassword);
  setSudoers(sudoers);
  // A failure is noted where pam_faillock would count it.
  write('note', `#!/bin/sh\necho "$PAM_SERVICE $1" >>${path('attempts')}`, 0o755);
  write('attempts', '', 0o666);
  chmodSync(path('attempts'), 0o666);
  const rules = (more) => [
    'auth [success=2 default=ignore] pam_unix.so nodelay',
    `auth optional pam_exec.so ${path('note')} failed`,
    'auth requisite pam_deny.so',
    ...more,
    `auth optional pam_exec.so ${path('note')} passed`,
    ...['auth', 'account', 'session'].map((step) => `${step} required pam_permit.so`),
  ];
  if (needsCode) {
    const source = join(ROOT, 'test', 'support', 'oneTimeCode.c');
    execaSync('cc', ['-shared', '-fPIC', '-o', path('code.so'), source]);
  }
  const ofCode = needsCode ? [`auth requisite ${path('code.so')} ${path('code')}`] : [];
  write('pam.d/sshd', rules(ofCode).join('\n'));
  write('pam.d/other', rules([]).join('\n'));

  const entering = `for name in passwd shadow group sudoers pam.d; do
    mount --bind "$0/$name" "/etc/$name" || exit; done; exec "$@"`;
  const prefix = ['unshare', '--mount', 'sh', '-c', entering, folder];
  return {
    home,
    password,
    sudoPassword,
    own,
    setPasswords,
    setSudoers,
    prefix,
    /** The words before a command that the account itself runs. */
    asAccount: [...prefix, 'setpriv', `--reuid=${UID}`, `--regid=${UID}`, '--clear-groups'],
    issueCode: (code) => writeFileSync(path('code'), code),
    /** How often PAM has noted this, such as `sudo failed` or `sshd passed`. */
    count: (event) => readFileSync(path('attempts'), 'utf8').split(event).length - 1,
  };
}

/** The files below these folders, the command lines and the environments that hold one of the texts. */
export function findLeaks(texts, folders) {
  const words = texts.map((text) => text.split(' ')[0]);
  const inProcesses = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => [`/proc/${pid}/cmdline`, `/proc/${pid}/environ`])
    .filter((file) => {
      try {
        const content = readFileSync(file, 'utf8');
        return words.some((word) => content.includes(word));
      } catch {
        return false;
      }
    });
  const ofSsh = readdirSync('/tmp').filter((name) => /^benchlens-(ssh|askpass)-/.test(name));
  const places = [...folders, ...ofSsh.map((name) => `/tmp/${name}`)].filter(existsSync);
  const options = { input: words.join('\n'), reject: false };
  const { stdout } = execaSync('grep', ['-rlsF', '-D', 'skip', '-f', '-', ...places], options);
  return [...inProcesses, ...stdout.split('\n').filter(Boolean)];
}

/** The command on a terminal of its own. `answer` waits for a prompt, and types a line. */
export function atTerminal({ folder, env }, args, program = [process.execPath, BENCHLENS]) {
  const line = [...program, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  const command = execa('script', ['-qefc', `exec ${line}`, '/dev/null'], {
    cwd: folder,
    env: { ...env, SHELL: '/bin/sh' },
    reject: false,
  });
  onTestFinished(() => void command.kill());
  let [shown, read, isOver] = ['', 0, false];
  command.stdout.setEncoding('utf8').on('data', (text) => (shown += text));
  void command.then(() => (isOver = true));
  const sees = async (pattern) => {
    await until(String(pattern), () => isOver || pattern.test(shown.slice(read))).catch(() => {});
    expect(shown.slice(read)).toMatch(pattern);
    const match = pattern.exec(shown.slice(read));
    read += match.index + match[0].length;
  };
  const press = (keys) => command.stdin.write(keys);
  return {
    sees,
    press,
    answer: (pattern, text) => sees(pattern).then(() => press(`${text}\r`)),
    ended: command.then(({ exitCode }) => ({ exitCode, shown })),
  };
}
