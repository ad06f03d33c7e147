import { Refusal, refusal, type Job } from '../job';
import type { Probe } from '../targets/target';
import { builtinEngine } from './builtin';
import type { Engine } from './engine';
import { fioEngine } from './fio';
import { vdbenchEngine } from './vdbench';

/** In the order in which `auto` tries them. */
export const ENGINES: readonly Engine[] = [vdbenchEngine, fioEngine, builtinEngine];

export interface Choice {
  readonly engine: Engine;
  readonly version: string;
}

export function engineNamed(name: string): Engine {
  const engine = ENGINES.find((known) => known.name === name);
  if (!engine) throw refusal('missing-engine', `The engine ${name} does not run Vdbench profiles.`);
  return engine;
}

export function installedEngines(probe: Probe): Choice[] {
  return ENGINES.flatMap((engine) => {
    const found = engine.availability(probe);
    return 'version' in found ? [{ engine, version: found.version }] : [];
  });
}

/** The engine that was asked for, or for `auto` the first that is there and can do the whole job. */
export function chooseEngine(wanted: string, job: Job, probe: Probe): Choice {
  const candidates = wanted === 'auto' ? ENGINES : [engineNamed(wanted)];
  const installed = installedEngines(probe).filter(({ engine }) => candidates.includes(engine));
  if (installed.length === 0) {
    const reasons = candidates.map((engine) => engine.availability(probe));
    throw refusal(
      'missing-engine',
      reasons.map((found) => ('problem' in found ? found.problem : '')).join(' '),
    );
  }
  const judged = installed.map((choice) => ({
    choice,
    objections: choice.engine.objections(job, probe),
  }));
  const able = judged.find(({ objections }) => objections.length === 0);
  if (able) return able.choice;
  throw new Refusal(
    judged.toSorted((a, b) => a.objections.length - b.objections.length)[0]?.objections ?? [],
  );
}
