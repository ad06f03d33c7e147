import type { TargetSettings } from '../../../../server/src/files/configurationSchema';
import type { Language } from '../../../../server/src/plan';
import type { Problem } from '../../results/record';
import { Refusal, refusal, type Job } from '../job';
import type { Probe } from '../targets/target';
import { builtinEngine } from './builtin/choice';
import { builtinIoTestEngine } from './builtin/ioTests';
import { molproEngine } from './molpro';
import type { Engine } from './engine';
import { fioEngine } from './fio';
import { vdbenchEngine } from './vdbench';

/** In the order in which `auto` tries them. */
export const ENGINES: readonly Engine[] = [vdbenchEngine, fioEngine, builtinEngine];

const ENGINES_FOR: Readonly<Record<Language, readonly Engine[]>> = {
  vdbench: ENGINES,
  molpro: [molproEngine, builtinIoTestEngine],
};

/** Each name once. */
export const ALL_ENGINES: readonly Engine[] = [...ENGINES, molproEngine];

export interface Choice {
  readonly engine: Engine;
  readonly version: string;
}

export function engineNamed(name: string, language: Language): Engine {
  const engine = ENGINES_FOR[language].find((known) => known.name === name);
  const files = language === 'molpro' ? 'Molpro inputs' : 'Vdbench profiles';
  if (!engine) throw refusal('missing-engine', `The engine ${name} does not run ${files}.`);
  return engine;
}

/** A target's own setting holds for the language that its engine runs. */
export function preferredEngine({ engine = 'auto' }: TargetSettings, language: Language): string {
  return ENGINES_FOR[language].some(({ name }) => name === engine) ? engine : 'auto';
}

/** Of those that may be used, the ones that are there. Throws if that is none. */
export function installedEngines(wanted: string, language: Language, probe: Probe): Choice[] {
  const candidates = wanted === 'auto' ? ENGINES_FOR[language] : [engineNamed(wanted, language)];
  const found = candidates.map((engine) => ({ engine, ...engine.availability(probe) }));
  const installed = found.filter((entry) => 'version' in entry);
  if (installed.length > 0) return installed;
  const reasons = found.flatMap((entry) => ('problem' in entry ? [entry.problem] : []));
  throw refusal('missing-engine', reasons.join(' '));
}

/** The engine that was asked for, or for `auto` the first that is there and can do the whole job. */
export function chooseEngine(wanted: string, job: Job, probe: Probe): Choice {
  const objections: Problem[][] = [];
  for (const choice of installedEngines(wanted, job.plan.language, probe)) {
    const own = choice.engine.objections(job, probe);
    if (own.length === 0) return choice;
    objections.push(own);
  }
  throw new Refusal(objections.toSorted((a, b) => a.length - b.length)[0] ?? []);
}
