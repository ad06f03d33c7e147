// The program that ssh starts for each question. It passes the question to askpass.ts, and prints the answer.
import { existsSync, openSync, readSync, rmdirSync, rmSync, writeSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';

const {
  BENCHLENS_ASKPASS_ADDRESS: address = '',
  BENCHLENS_ASKPASS_TOKEN: token,
  SSH_ASKPASS_PROMPT: hint,
} = process.env;
/** ssh. Once that has ended, this process has another parent, which must be left alone. */
const parent = process.ppid;

if (process.platform !== 'win32') askOverSocket(process.argv[2] ?? '');
// On Windows it is also loaded into a ProxyCommand that is a Node.js script.
else if (process.argv.length === 2 && !existsSync(process.argv[1] ?? '')) askOverPipe();

function askOverSocket(prompt: string): void {
  let reply = '';
  connect(address)
    .setEncoding('utf8')
    .on('data', (text: string) => (reply += text))
    .on('error', () => undefined)
    .on('close', () => {
      if (reply === '') removeFolder();
      finish(reply);
    })
    .write(questionLine(prompt));
}

/** Without an answer the login is over. BenchLens cannot remove this if it was closed at the prompt. */
function removeFolder(): void {
  const folder = dirname(address);
  try {
    for (const path of [address, join(folder, 'askpass')]) rmSync(path, { force: true });
    rmdirSync(folder);
  } catch {
    // BenchLens has removed it.
  }
}

/** It blocks, since Node.js would otherwise go on to load the prompt as a script. */
function askOverPipe(): void {
  // In process.argv the prompt has been made a path, which changes the slashes of a fingerprint.
  const report: { header?: { commandLine?: string[] } } = process.report.getReport();
  const reply = Buffer.alloc(4096);
  let length = 0;
  try {
    const pipe = openSync(address, 'r+');
    writeSync(pipe, questionLine(report.header?.commandLine?.at(-1) ?? ''));
    length = readSync(pipe, reply);
  } catch {
    // There is no answer.
  }
  finish(reply.toString('utf8', 0, length));
}

function questionLine(prompt: string): string {
  return `${JSON.stringify({ token, prompt, hint })}\n`;
}

/** If this program merely failed, ssh would send an empty password, which counts as an attempt. */
function finish(reply: string): void {
  const isAnswered = reply.endsWith('\n');
  if (isAnswered) writeSync(1, reply);
  else if (hint !== 'none' && process.ppid === parent && parent > 1) process.kill(parent);
  process.exit(isAnswered ? 0 : 1);
}
