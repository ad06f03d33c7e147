import type { TargetSettings } from '#common/targets';
import type { Language } from '#common/plan';
import type { Problem } from '#common/record';
import { listed } from '#common/words';
import { LANGUAGES } from '#languages';
import { engineTitle } from '#results/tools';
import { findUnsafeOpenFlags } from '../preflight/openFlags';
import { findSpan, refusal, refuseIfAny, type Job } from '../job';
import type { Probe } from '../targets/target';
import { builtinEngine } from './builtin';
import { builtinIoTestEngine } from './builtin/ioTests';
import { molproEngine } from './molpro';
import type { Engine } from './engine';
import { fioEngine } from './fio';
import { fioIoTestEngine } from './fio/ioTests';
import { fioJobFileEngine } from './fio/jobFiles';
import { vdbenchEngine } from './vdbench';

/** In the order in which `auto` tries them. */
const ENGINES_FOR: Readonly<Record<Language, readonly Engine[]>> = {
  vdbench: [vdbenchEngine, fioEngine, builtinEngine],
  molpro: [molproEngine, builtinIoTestEngine, fioIoTestEngine],
  fio: [fioJobFileEngine],
};

/** Each name once. */
export const ALL_ENGINES: readonly Engine[] = [...ENGINES_FOR.vdbench, molproEngine];

export interface EngineChoice {
  readonly engine: Engine;
  readonly version: string;
}

export function findEngine(name: string, language: Language): Engine {
  const engine = ENGINES_FOR[language].find((known) => known.name === name);
  const { fileKind } = LANGUAGES[language];
  if (!engine)
    throw refusal(
      'missing-engine',
      `The engine ${name} does not run ${fileKind}s. Choose ${listed(
        ENGINES_FOR[language].map((known) => known.name),
        'or',
      )}.`,
    );
  return engine;
}

/** The engine that is asked for, or for `auto` all of the language's. */
export function listEngines(wanted: string, language: Language): readonly Engine[] {
  return wanted === 'auto' ? ENGINES_FOR[language] : [findEngine(wanted, language)];
}

/** A target's own setting holds for the languages that its engine runs. */
export function preferredEngine({ engine = 'auto' }: TargetSettings, language: Language): string {
  const preferred = ENGINES_FOR[language].find(({ name }) => name === engine);
  // A target that is set to fio for its profiles still has Molpro run its own test.
  return preferred && preferred !== fioIoTestEngine ? engine : 'auto';
}

/** An engine's version, if it would run on the machine of this probe, or else the reason. */
export function checkAvailability(
  engine: Engine,
  probe: Probe,
): ReturnType<Engine['availability']> {
  const { name } = engine;
  if (probe.platform !== 'linux' && name !== 'builtin')
    return { problem: `${engineTitle(name)} needs a Linux target. Attach one to use it.` };
  const program = new Map(Object.entries(probe.programs)).get(name === 'builtin' ? 'node' : name);
  return program?.obstacle ? { problem: program.obstacle } : engine.availability(probe);
}

/** Of those that may be used, the ones that are there. Throws if that is none. */
export function installedEngines(wanted: string, language: Language, probe: Probe): EngineChoice[] {
  const candidates = listEngines(wanted, language);
  const found = candidates.map((engine) => ({ engine, ...checkAvailability(engine, probe) }));
  const installed = found.filter((entry) => 'version' in entry);
  if (installed.length > 0) return installed;
  const reasons = found.flatMap((entry) => ('problem' in entry ? [entry.problem] : []));
  throw refusal('missing-engine', reasons.join(' '));
}

/** A host other than the target. */
interface OtherHost {
  readonly hd: string;
  readonly probe: Probe;
}

/** The engine that was asked for, or for `auto` the first that is there and can do the whole job. */
export function chooseEngine(
  wanted: string,
  job: Job,
  probe: Probe,
  hosts: readonly OtherHost[] = [],
): EngineChoice {
  for (const machine of [{ probe }, ...hosts]) refuseIfAny(findUnsafeOpenFlags(job, machine.probe));
  const installed = installedEngines(wanted, job.plan.language, probe);
  const candidates = installed.filter(
    ({ engine }) => hosts.length === 0 || engine.findHostProblem !== undefined,
  );
  const unsupported: Problem[][] = [];
  for (const choice of candidates) {
    const own = choice.engine.findUnsupported(job, probe);
    own.push(...hosts.flatMap((host) => findHostProblems(host, choice.engine, probe, job)));
    if (own.length === 0) return choice;
    unsupported.push(own);
  }
  const [fewest = []] = unsupported.toSorted((a, b) => a.length - b.length);
  refuseIfAny(fewest);
  const hd = hosts[0]?.hd ?? '';
  const message = `hd=${hd} is another host, but the built-in engine runs only on the target. Install Vdbench or fio on the target and on every host, and use that engine.`;
  throw refusal('other-hosts', message, findSpan(job.plan, 'hd', hd, 'system'));
}

function findHostProblems(
  { hd, probe }: OtherHost,
  engine: Engine,
  target: Probe,
  job: Job,
): Problem[] {
  const state = checkAvailability(engine, probe);
  const reason =
    'problem' in state
      ? state.problem.replace(/(?<=\b[Tt]he )target\b/g, 'host')
      : engine.findHostProblem?.(probe, target);
  if (reason === undefined) return [];
  const span = findSpan(job.plan, 'hd', hd);
  return [{ code: 'missing-engine', message: `On ${hd}: ${reason}`, span }];
}
