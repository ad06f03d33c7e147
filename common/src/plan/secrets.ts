// The parts of a plan that can hold a secret, each without it.
import { Secrets } from '../secrets';
import type { FioRun } from './fio';
import type { Command, Parameters, Plain, Plan, Settings } from './plan';

/** The settings whose value is a shell command or a login. No engine takes them from parameters. */
const COMMAND_KEYS = new Set([
  'startcmd',
  'endcmd',
  'data_errors',
  'heartbeat_error',
  'timeout',
  'mount',
  'cloud',
  'molproArgs',
  'exec_prerun',
  'exec_postrun',
  'program',
  'arguments',
  'uri',
  'nfs_url',
  'http_host',
]);

const PATH_KEYS = new Set([
  'lun',
  'luns',
  'anchor',
  'scratch',
  'paths',
  'filename',
  'directory',
  'filename_format',
  'opendir',
]);

/** With any of these, a hidden value could be a further command. */
const ACTIVE_IN_SHELL = /[;&|<>`'"\s]|\$\(/;
const BEFORE_A_PROGRAM = /(?:^|[;&|(`])\s*$/;

export function findSecrets({ sources, variables }: Pick<Plan, 'sources' | 'variables'>): Secrets {
  return Secrets.find(
    sources.map(({ text }) => text),
    variables,
  );
}

/** The plan as it may be shown. It cannot be run. */
export function hideInPlan(plan: Plan): Plan {
  const secrets = findSecrets(plan);
  if (secrets.values.length === 0) return plan;
  return {
    ...plan,
    runs: plan.runs.map((run) => ({
      ...run,
      parameters: hideInParameters(run.parameters, secrets),
    })),
    writes: plan.writes.map((write) => ({ ...write, path: secrets.hideValues(write.path) })),
    variables: secrets.hideVariables(plan.variables),
    ...(plan.fio && { fio: { runs: plan.fio.runs.map((run) => hideInFioRun(run, secrets)) } }),
  };
}

function hideInFioRun(run: FioRun, secrets: Secrets): FioRun {
  return {
    ...run,
    sections: run.sections.map((section) => ({
      ...section,
      lines: section.lines.map((line) => secrets.hideInCommand(line)),
    })),
    environment: secrets.hideVariables(run.environment),
    jobs: run.jobs.map((job) => ({
      ...job,
      files: job.files.map((file) => ({ ...file, path: secrets.hideValues(file.path) })),
    })),
  };
}

/** As a record keeps them, and as a fingerprint is made from them. */
export function hideInParameters(parameters: Parameters, secrets: Secrets): Parameters {
  const hidden = hideInCommandSettings(parameters, secrets);
  if (secrets.values.length === 0) return hidden;
  return rewriteSettings(hidden, PATH_KEYS, (path) => secrets.hideValues(path));
}

/** The paths stay, since an engine needs them. */
export function hideInCommandSettings(parameters: Parameters, secrets: Secrets): Parameters {
  return rewriteSettings(parameters, COMMAND_KEYS, (command) => secrets.hideInCommand(command));
}

/** Consent is given to this text, so it says where a hidden part could execute something. */
export function hideInCommand<T extends Pick<Command, 'command'>>(entry: T, secrets: Secrets): T {
  const { command } = entry;
  const isActive = secrets
    .findInCommand(command)
    .some(
      ([start, end]) =>
        ACTIVE_IN_SHELL.test(command.slice(start, end)) ||
        BEFORE_A_PROGRAM.test(command.slice(Math.max(0, start - 64), start)),
    );
  const note = isActive ? ' (caution: the shell may run part of the hidden text as a command)' : '';
  return { ...entry, command: secrets.hideInCommand(command) + note };
}

/** The texts of all commands in some parameters. */
export function listCommandSettings(parameters: Parameters): string[] {
  // A flag and its value are two of Molpro's arguments.
  const texts = [[parameters.rd.molproArgs ?? []].flat().join(' ')];
  rewriteSettings(parameters, COMMAND_KEYS, (text) => {
    texts.push(text);
    return text;
  });
  return texts;
}

/** What has none of the keys is shared with the original, since a plan can be large. */
function rewriteSettings(
  parameters: Parameters,
  keys: ReadonlySet<string>,
  rewrite: (text: string) => string,
): Parameters {
  const inValue = (value: Plain | undefined): Plain | undefined => {
    if (typeof value !== 'object') return typeof value === 'string' ? rewrite(value) : value;
    return value.map((entry) => (typeof entry === 'string' ? rewrite(entry) : entry));
  };
  const inSettings = <T extends Settings>(settings: T): T => {
    let result = settings;
    for (const key in settings) {
      if (keys.has(key)) result = { ...result, [key]: inValue(settings[key]) };
    }
    // The pass that fills a file names its sd after the path.
    const isNamedByPath = 'lun' in settings && settings['name'] === settings['lun'];
    return isNamedByPath ? { ...result, name: result['lun'] } : result;
  };
  const { rd, general, wds, sds, fwds, fsds, hds, targets, jobs } = parameters;
  return {
    ...parameters,
    rd: inSettings(rd),
    wds: wds.map(inSettings),
    sds: sds.map(inSettings),
    ...(general && { general: inSettings(general) }),
    ...(fwds && { fwds: fwds.map(inSettings) }),
    ...(fsds && { fsds: fsds.map(inSettings) }),
    ...(hds && { hds: hds.map(inSettings) }),
    ...(jobs && { jobs: jobs.map(inSettings) }),
    ...(targets && { targets: targets.map(inSettings) }),
  };
}
