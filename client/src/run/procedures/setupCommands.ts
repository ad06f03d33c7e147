// A side's set-up commands. They run detached on its target and under the run lock, as an engine does.
import { posix, win32 } from 'node:path';
import { findSecrets, hideInCommand } from '#common/plan/secrets';
import type { Plan } from '#common/plan';
import { Secrets } from '#common/secrets';
import { shortened } from '#common/words';
import { refusal } from '../job';
import { describeOtherRun, type ActiveRun } from '../lifecycle/active';
import type { StartCallbacks } from '../lifecycle/start';
import { rightsText, type ConsentQuestion } from '../preflight/questions';
import { createTarget } from '../targets';
import { quoted } from '../targets/quote';
import {
  TargetError,
  type Launch,
  type RunFolder,
  type Target,
  type TargetAddress,
} from '../targets/target';
import type { StepOutcome } from './procedure';

export interface SetupResult extends StepOutcome {
  /** What the commands printed, without secrets. */
  readonly output: string;
}

/** The last line of the log. A target without a shell reports no exit status of its own. */
const STATUS_WORD = 'benchlens-setup-status';
const STATUS_LINE = new RegExp(`\\n${STATUS_WORD} (\\d+)\\n$`);

const NODE_SCRIPT = `
const fs = require('node:fs');
const log = fs.openSync(__dirname + '/log', 'a');
const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
const commands = JSON.parse(fs.readFileSync(__dirname + '/commands.json', 'utf8'));
const next = (status) => {
  const command = status === 0 ? commands.shift() : undefined;
  if (command === undefined) return fs.writeSync(log, '\\n${STATUS_WORD} ' + status + '\\n');
  const child = require('node:child_process').spawn(command, { shell: true, env, stdio: ['ignore', log, log] });
  const watch = setInterval(() => fs.existsSync(__dirname + '/cancel') && child.kill(), 100);
  child.on('error', () => undefined).on('close', (code) => (clearInterval(watch), next(code === 0 ? 0 : Math.abs(code ?? 1))));
};
next(0);
`;

export function findSetupSecrets(plans: readonly Plan[], commands: readonly string[]): Secrets {
  const ofPlans = plans.flatMap((plan) => findSecrets(plan).values);
  return Secrets.find(commands).with(ofPlans);
}

export function setupQuestion(
  sides: readonly {
    readonly name: string;
    readonly target: string;
    readonly address: TargetAddress;
    readonly setup: readonly string[];
  }[],
  secrets: Secrets,
): ConsentQuestion | undefined {
  const details = sides.flatMap(({ name, target, setup }) =>
    setup.map((command) => `${name}, on ${target}: ${hideInCommand({ command }, secrets).command}`),
  );
  if (details.length === 0) return undefined;
  const addresses = sides.flatMap(({ address, setup }) => (setup.length > 0 ? address : []));
  return {
    kind: 'commands',
    paths: [],
    title: `Execute these set-up commands before each turn, ${rightsText(addresses)}?`,
    details,
    hasChanged: false,
    canBeRemembered: false,
    span: undefined,
  };
}

export function setupFolder({ run, setup: { probe } }: ActiveRun, step: number): RunFolder {
  // No id may begin with another, since a run finds its processes by it.
  const id = `setup${step + 1}-${run.id}`;
  const folder = (probe.platform === 'win32' ? win32 : posix).join(probe.runsFolder, id);
  return { id, folder, base: run.base };
}

/** Follows the commands to their end, and starts them first unless an earlier client has. */
export async function runSetup(
  owner: ActiveRun,
  { run, commands }: { readonly run: RunFolder; readonly commands: readonly string[] },
  user: Pick<StartCallbacks, 'signal' | 'queued'>,
): Promise<SetupResult> {
  const target = createTarget(owner.address);
  let log = await readLog(target, run, user.signal);
  if (!STATUS_LINE.test(log)) {
    await target.discard(run);
    await launch(owner, run, commands, user);
    log = await readLog(target, run, user.signal);
  }
  const secrets = findSetupSecrets([owner.setup.job.plan], commands);
  const output = secrets.with(Secrets.find([log]).values).hide(log.replace(STATUS_LINE, ''));
  const status = STATUS_LINE.exec(log)?.[1];
  if (status === '0') return { status: 'completed', problems: [], output };

  const { sides = [], side = 0 } = owner.record.turns ?? {};
  const ending = status === undefined ? 'was killed' : `ended with status ${status}`;
  const lastLine = output.trim().split('\n').at(-1);
  const said = lastLine ? ` It said: ${shortened(lastLine, 200)}` : '';
  const message = `The set-up command of side ${sides[side]?.name} ${ending} on ${owner.address.name}.${said}`;
  return { status: 'failed', problems: [{ code: 'setup-failed', message }], output };
}

async function readLog(target: Target, run: RunFolder, signal: AbortSignal): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const event of target.follow(run, 0, signal)) {
    if (event.type === 'log') chunks.push(event.bytes);
  }
  return Buffer.concat(chunks).toString();
}

async function launch(
  owner: ActiveRun,
  run: RunFolder,
  commands: readonly string[],
  user: Pick<StartCallbacks, 'signal' | 'queued'>,
): Promise<void> {
  const target = createTarget(owner.address);
  for (;;) {
    const release = await target.acquireRunLock(user.signal, (otherId) =>
      user.queued(owner.address.name, { other: describeOtherRun(otherId) }),
    );
    try {
      // The consent was for one machine.
      if ((await target.identify(run.base, [])).machine !== owner.machine) {
        const message = `The run was stopped, because ${owner.address.name} now leads to another machine. Start a new run.`;
        throw refusal('changed-since-consent', message);
      }
      user.signal.throwIfAborted();
      const [guard, sampling] = [
        { paths: [], stamped: [] },
        { paths: [], periodMs: 5000 },
      ];
      return await target.start(run, createLaunch(owner, run, commands), guard, sampling);
    } catch (error) {
      if (!(error instanceof TargetError) || error.code !== 'busy') throw error;
    } finally {
      release();
    }
  }
}

function createLaunch({ setup }: ActiveRun, run: RunFolder, commands: readonly string[]): Launch {
  if (setup.probe.platform === 'linux') {
    const all = commands.map((command) => `sh -c ${quoted(command)}`).join(' &&\n');
    // The commands do not get the run's locks, which a service that they start would keep.
    const script = `{\n${all}\n} 7>&- 9>&-\nprintf '\\n${STATUS_WORD} %s\\n' $?\n`;
    return { files: {}, command: { script } };
  }
  return {
    files: { 'setup.cjs': NODE_SCRIPT, 'commands.json': JSON.stringify(commands) },
    command: {
      argv: [process.execPath, `${run.folder}/setup.cjs`],
      env: { ELECTRON_RUN_AS_NODE: '1' },
    },
  };
}
