// The files of a batch job: its scripts, and a launch for each engine that its node may have.
import type { Guard } from '#common/guard';
import { shortDigest } from '#common/plan/fingerprint';
import type { TargetSettings } from '#common/targets';
import type { Setup } from '../engines/engine';
import { guardScript } from '../guard';
import { LOCAL_FILE_SYSTEM, willChange } from '../preflight/rules';
import type { PathUse, TouchedPath } from '../preflight/uses';
import { listVariables } from '../preflight/variables';
import { planSampling, samplerFiles } from '../sampler/launch';
import { assignments, commandLine, quoted } from '../targets/quote';
import common from '../targets/scripts/common.sh';
import devices from '../targets/scripts/devices.sh';
import inspect from '../targets/scripts/inspect.sh';
import parsers from '../targets/scripts/parsers.sh';
import probe from '../targets/scripts/probe.sh';
import remove from '../targets/scripts/remove.sh';
import supervisor from '../targets/scripts/supervisor.sh';
import uses from '../targets/scripts/uses.sh';
import { PROGRAMS, type Launch, type RunFolder } from '../targets/target';
import { LAUNCHER, nameProgram, type CandidateEngine } from './candidates';
import job from './job.sh';
import measure from './measure.sh';

export interface PreparedCandidate extends CandidateEngine {
  readonly setup: Setup;
  readonly launch: Launch;
  readonly approximations: readonly string[];
  readonly touched: readonly TouchedPath[];
}

export interface JobDescription {
  readonly run: RunFolder;
  readonly settings: TargetSettings;
  /** The user's shell commands. */
  readonly setupLines: readonly string[];
  readonly candidates: readonly PreparedCandidate[];
  /** The boot id of the login node. */
  readonly loginBoot: string;
  /** The real paths whose stamps the client needs at the end. */
  readonly watched: readonly string[];
  readonly createsAnchors: boolean;
  /** The digests that the run before had, if this one resumes it. */
  readonly resumed: {
    readonly machine?: string | undefined;
    readonly storage: ReadonlyMap<string, string>;
  };
}

/** The guard takes from the job's own check where each path leads, its stamp, and whether it is local. */
const READ_FOUND = `{ IFS= read -r path; IFS= read -r expected; read -r trait; } <"$folder/guard/$1.found"
traits="$traits $trait"`;

export function scratchLinkName(index: number): string {
  return `scratch-${index + 1}`;
}

export function buildJobFiles(description: JobDescription): Record<string, string> {
  const { run, settings, setupLines, candidates, loginBoot, resumed } = description;
  const { id, folder, base } = run;
  const variables = listVariables(candidates[0]?.touched.map(({ use }) => use) ?? []);
  const programs = Object.fromEntries(
    PROGRAMS.map((name) => [name, nameProgram(name, settings, base)]),
  );
  const stored: Record<string, string> = {};
  const launches = candidates.flatMap((candidate, index) => {
    // Most files are the same in several launches.
    const copies = Object.entries(listLaunchFiles(candidate, description)).map(([name, text]) => {
      const file = `file-${shortDigest(text)}`;
      stored[file] = text;
      return `cp "$folder/${file}" "$folder"/${quoted(name)} || return`;
    });
    const checks = listChecks(candidate, description, variables);
    return [
      shellFunction(`check_${index}`, [':', ...checks]),
      shellFunction(`lay_out_${index}`, copies),
    ];
  });
  const choices = candidates.map(({ requires }, index) => {
    const tests = Object.entries(requires).map((entry) => commandLine(['has_program', ...entry]));
    return `${tests.join(' && ')} && launch=${index} program=${Object.keys(requires)[0]} && return`;
  });
  const values = {
    ...programs,
    id,
    folder,
    base,
    work: '-',
    report: `${folder}/report.new`,
    login_boot: loginBoot,
    resumed_machine: resumed.machine ?? '',
    local_types: LOCAL_FILE_SYSTEM.source.replaceAll('\\d', '[0-9]'),
  };
  const measuring = [
    assignments(values),
    'cd "$base" && rm -f "$folder/setup-line" && exec >"$report" || exit',
    common,
    parsers,
    devices,
    uses,
    `probe() (\n${probe}\n)`,
    shellFunction('choose', choices),
    ...launches,
    inspect,
    measure,
  ];
  return {
    ...stored,
    'job.sh': [
      '#!/bin/sh',
      assignments({ id, folder }),
      common,
      `remove() (\n${remove}\n)`,
      job,
    ].join('\n'),
    'setup.sh': setupScript(setupLines, run, variables),
    'measure.sh': measuring.join('\n'),
    'supervisor.sh': [assignments({ id, folder, base, shares_lock: '' }), common, supervisor].join(
      '\n',
    ),
  };
}

/** It sets no variable of its own, so that those of the user's lines stay as they are. */
function setupScript(
  lines: readonly string[],
  { folder, base }: RunFolder,
  variables: readonly string[],
): string {
  const commands = lines.flatMap((line, index) => [
    `echo ${index + 1} >|${quoted(`${folder}/setup-line`)}`,
    `eval ${quoted(line)} || exit`,
  ]);
  return [
    'PATH=$PATH:$BENCHLENS_PATH',
    `cd ${quoted(base)} || exit`,
    ...commands,
    // A trap that the user has set on EXIT then runs after the measurement.
    'trap : TERM',
    ['sh', quoted(`${folder}/measure.sh`), ...variables.map((name) => `"\${${name}-}"`)].join(' '),
    '',
  ].join('\n');
}

function listLaunchFiles(
  candidate: PreparedCandidate,
  description: JobDescription,
): Record<string, string> {
  const { run, settings } = description;
  const { setup, launch } = candidate;
  const { command } = launch;
  const sampling = { ...planSampling(setup.job, {}), pathsFile: `${run.folder}/guard/sampled` };
  const node = nameProgram('node', settings, run.base);
  return {
    ...launch.files,
    ...samplerFiles(run, sampling),
    'engine.sh':
      'script' in command
        ? `${LAUNCHER}() { "$BENCHLENS_LAUNCHER" "$@"; }\n${command.script}`
        : ['set -a', assignments(command.env), `exec ${commandLine(command.argv)}`].join('\n'),
    'guard.sh': guardScript(run, describeGuard(candidate, description), node, READ_FOUND),
  };
}

/** The new paths are stamped too, since only data that is still the run's own is removed. */
function describeGuard(
  { setup: { guarded = [] }, touched }: PreparedCandidate,
  { watched }: JobDescription,
): Guard {
  const paths = guarded.map((path) => ({
    ...path,
    traits: path.traits.filter((trait) => trait !== 'local'),
  }));
  return { paths, stamped: [...watched, ...listNewPaths(touched)] };
}

export function listNewPaths(touched: readonly TouchedPath[]): string[] {
  return [
    ...new Set(touched.flatMap(({ facts }) => (facts.kind === 'missing' ? facts.realPath : []))),
  ];
}

/** One call of measure.sh's `check` for each of the candidate's paths, in their order. */
function listChecks(
  candidate: PreparedCandidate,
  description: JobDescription,
  variables: readonly string[],
): string[] {
  const { engine, setup, touched } = candidate;
  const { stamped } = describeGuard(candidate, description);
  const scratch = touched.filter(({ use }) => use.role === 'scratch');
  return touched.map((entry) => {
    const { use, facts } = entry;
    const isScratch = use.role === 'scratch';
    const name = setup.guarded?.find(({ path }) => path === facts.realPath)?.name;
    const isRefusedWith = (found: object): boolean =>
      Boolean(engine.findPathProblems?.([{ use, facts: { ...facts, ...found } }]).length);
    const isWritten = willChange(use, facts);
    const flags = [
      use.role,
      isWritten && 'written',
      facts.fileSystem && `on-${facts.fileSystem}`,
      use.role === 'anchor' && description.createsAnchors && 'makes-parents',
      isRefusedWith({ strayFolder: 'vdb' }) && 'no-stray',
      isRefusedWith({ linkInTree: 'vdb' }) && 'no-link',
    ];
    const rest = [
      isScratch ? 'scratch' : facts.kind === 'missing' ? 'new' : facts.kind,
      facts.stamp,
      String(isWritten ? Math.max(0, (use.size ?? 0) - facts.size) : 0),
      description.resumed.storage.get(use.path) ?? '',
      String(stamped.indexOf(facts.realPath) + 1),
      flags.filter(Boolean).join(' '),
    ];
    const own = isScratch ? scratchLinkName(scratch.indexOf(entry)) : (name ?? '');
    return `check ${own} ${pathExpression(use, variables)} ${commandLine(rest)}`;
  });
}

/** The values of `variables` are the function's arguments. */
function pathExpression(
  { path, parts = [{ text: path }] }: PathUse,
  variables: readonly string[],
): string {
  return parts
    .map(({ text, variable }) =>
      variable ? `"\${${variables.indexOf(variable) + 1}}"` : quoted(text),
    )
    .join('');
}

function shellFunction(name: string, lines: readonly string[]): string {
  return [`${name}() {`, ...lines, '}'].join('\n');
}
