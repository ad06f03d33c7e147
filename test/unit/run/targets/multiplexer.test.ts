import { expect, it, onTestFinished } from 'vitest';
import { Multiplexer, MULTIPLEXER_MARKER, MULTIPLEXER_SCRIPT } from '#run/targets/multiplexer';
import { ShellProcess, spawnShell } from '#run/targets/shellProcess';
import { describeIf, linux, onPath } from '#test/support/needs';

const SHELLS = [['sh'], ['bash', '--posix'], ['busybox', 'sh']].filter(([name]) => onPath(name));

async function readAll(shell) {
  const chunks = [];
  for (let chunk = await shell.read(); chunk; chunk = await shell.read()) chunks.push(chunk);
  await shell.finish();
  return Buffer.concat(chunks);
}

describeIf(linux, 'Shells behind one login', () => {
  it.each(SHELLS)('keep their bytes apart, and end one by one, under %s', async (...argv) => {
    const login = new ShellProcess(spawnShell(argv, '/'));
    onTestFinished(() => login.close());
    login.write(MULTIPLEXER_SCRIPT);
    expect(await login.skipTo(MULTIPLEXER_MARKER)).toBe(true);
    const multiplexer = new Multiplexer(login, 60_000);
    const start = (script) => {
      const shell = new ShellProcess(multiplexer.open());
      shell.write(script);
      return shell;
    };

    const text = ` \tü \\ $x :\n\neof\n${'long '.repeat(20_000)}\n`;
    const echoing = start(`printf %s '${text}'; echo oops >&2; exit\n${text}`);
    const zeros = start('head -c 500000 /dev/zero\n');
    zeros.endInput();
    const endless = start('echo going; while echo more; do sleep 0.1; done\n');
    const [echoed, bytes] = await Promise.all([echoing, zeros].map(readAll));
    expect([echoed.toString() === text, echoing.stderr]).toEqual([true, 'oops\n']);
    expect(bytes.equals(Buffer.alloc(500_000))).toBe(true);

    expect(await endless.skipTo('going')).toBe(true);
    login.close();
    await readAll(endless);
    expect(multiplexer.isAlive).toBe(false);
  });
});
