// Receives the questions of one ssh, which starts askpassProgram.ts for each.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { accessSync, constants, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod/mini';
import { makeFolder } from '#common/files/atomic';
import { stateFolder } from '../state';

const questionSchema = z.object({
  token: z.string(),
  prompt: z.string(),
  /** ssh's `SSH_ASKPASS_PROMPT`: `confirm` for yes or no, and `none` for a notice. */
  hint: z.optional(z.string()),
});

export type SshQuestion = z.infer<typeof questionSchema>;

export interface Askpass {
  /** For ssh, and for the ssh of a jump host, which inherits it. It holds no password. */
  readonly env: NodeJS.ProcessEnv;
  close(): void;
}

const LAUNCHER = `#!/bin/sh
ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS='' exec "$BENCHLENS_ASKPASS_NODE" "$BENCHLENS_ASKPASS_PROGRAM" "$@"
`;

/** If `answer` gives undefined, the ssh that asks is ended. It listens only while one login lasts. */
export async function serveAskpass(
  answer: (question: SshQuestion) => Promise<string | undefined>,
): Promise<Askpass> {
  // On Windows, any account can list the named pipes.
  const token = randomBytes(16).toString('hex');
  const sockets = new Set<Socket>();
  const reply = async (line: string): Promise<string> => {
    const question = questionSchema.parse(JSON.parse(line));
    const text = question.token === token ? await answer(question) : undefined;
    return text === undefined ? '' : `${text}\n`;
  };
  const server = createServer((socket) => {
    sockets.add(socket);
    createInterface({ input: socket })
      .on('error', () => socket.destroy())
      .once('line', (line) => {
        reply(line).then(
          (text) => socket.end(text),
          () => socket.destroy(),
        );
      });
  });
  const program = join(__dirname, 'askpass.js');
  const { address, env, folders } =
    process.platform === 'win32' ? prepareWindows(program) : prepareLauncher(program);
  const close = (): void => {
    server.close();
    for (const socket of sockets) socket.destroy();
    for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  };
  await once(server.listen(address), 'listening').catch((error: unknown) => {
    close();
    throw error;
  });
  return {
    env: {
      ...env,
      SSH_ASKPASS_REQUIRE: 'force',
      // Before OpenSSH 8.4, ssh starts the program only if there is a display.
      DISPLAY: process.env.DISPLAY || 'none',
      BENCHLENS_ASKPASS_ADDRESS: address,
      BENCHLENS_ASKPASS_TOKEN: token,
    },
    close,
  };
}

interface Channel {
  readonly address: string;
  readonly env: NodeJS.ProcessEnv;
  readonly folders: readonly string[];
}

/** A socket's path has about a hundred bytes at most, which rules out the temporary folder of macOS. */
function prepareLauncher(program: string): Channel {
  const folder = mkdtempSync('/tmp/benchlens-askpass-');
  const folders = [folder];
  let launcher = writeLauncher(folder);
  try {
    accessSync(launcher, constants.X_OK);
  } catch {
    // /tmp is mounted with noexec.
    makeFolder(stateFolder(), 0o700);
    const other = mkdtempSync(join(stateFolder(), 'askpass-'));
    folders.push(other);
    launcher = writeLauncher(other);
  }
  const env = {
    SSH_ASKPASS: launcher,
    BENCHLENS_ASKPASS_NODE: process.execPath,
    BENCHLENS_ASKPASS_PROGRAM: program,
  };
  return { address: join(folder, 'socket'), env, folders };
}

function writeLauncher(folder: string): string {
  const path = join(folder, 'askpass');
  writeFileSync(path, LAUNCHER, { mode: 0o700 });
  return path;
}

/**
 * A batch file would cut a prompt at its first line break, and let cmd.exe execute parts of it. So ssh
 * starts Node.js itself, which loads the program before it would look for a script of the prompt's name.
 */
function prepareWindows(program: string): Channel {
  const env = {
    SSH_ASKPASS: process.execPath,
    ELECTRON_RUN_AS_NODE: '1',
    NODE_OPTIONS: `--require ${JSON.stringify(program)}`,
  };
  const address = `\\\\.\\pipe\\benchlens-askpass-${randomBytes(16).toString('hex')}`;
  return { address, env, folders: [] };
}
