// Joins the records of a procedure's steps into the one record of each side.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { makeFolder, writeAtomically } from '#common/files/atomic';
import { uniqueBy } from '#common/lists';
import { findSecrets } from '#common/plan/secrets';
import type { Environment, Point, RunRecord } from '#common/record';
import type { Answer } from '#common/record/answers';
import { answerRequirements } from '#results/answers';
import { listDevices, listHosts } from '#results/devices';
import { Store } from '#results/store';
import { hideInRecord } from '#results/store/secrets';
import { withAnswers } from '../answers';
import type { Job } from '../job';
import { readResumedRecords } from '../lifecycle/finish';
import type { ActiveRun } from '../lifecycle/active';
import { openStepStore, type Procedure, type ProcedureStage, type StepOutcome } from './procedure';
import { answerSearch, findSearch, listSearches, type Search } from './trials';

const SETUP_LOG = 'setup.log';
const BLOCK_BYTES = 1024 * 1024;

interface RecordedStep {
  readonly stage: ProcedureStage;
  readonly record: RunRecord;
}

/** Reads each finished step once. */
export class StepRecords {
  readonly #read = new Map<number, RunRecord | undefined>();
  readonly #resumed = new Map<string, readonly RunRecord[]>();

  /** The finished steps of one of the procedure's records, without its set-ups. */
  listSteps({ id, records, stages, steps }: Procedure, owner: ActiveRun): RecordedStep[] {
    return steps.flatMap((step, index) => {
      const stage = stages[step.stage];
      if (!stage || records[stage.record] !== owner.run.id) return [];
      if (!this.#read.has(index)) this.#read.set(index, readStepRecord(id, index));
      const record = this.#read.get(index);
      if (!record) return [];
      return { stage, record: { ...record, points: asStagePoints(stage, record.points) } };
    });
  }

  /** Oldest first, with those of the records that it resumes. */
  listPoints(procedure: Procedure, owner: ActiveRun): Point[] {
    const own = this.listSteps(procedure, owner).flatMap(({ record }) => record.points);
    return [
      ...this.#listResumed(owner)
        .toReversed()
        .flatMap(({ points }) => points),
      ...own,
    ];
  }

  /** Without `ending`, the record is still running. */
  join(procedure: Procedure, owner: ActiveRun, ending?: StepOutcome): RunRecord {
    const { plan } = owner.setup.job;
    const steps = this.listSteps(procedure, owner);
    const known = this.listPoints(procedure, owner);
    const parts = procedure.stages
      .filter(({ record }) => procedure.records[record] === owner.run.id)
      .map((stage) => {
        const own = steps.flatMap((step) => (step.stage === stage ? step.record : []));
        const search = findStageSearch(owner, stage);
        return search ? joinSearch(search, own, known) : joinPlain(own);
      });
    const records = steps.map(({ record }) => record);
    const started = hideInRecord(owner.record, findSecrets(plan));
    const warnings = uniqueBy(
      (records.length > 0 ? records : [started]).flatMap(({ warnings: texts, warningCodes = [] }) =>
        texts.map((text, index) => ({ text, code: warningCodes[index] ?? '' })),
      ),
      ({ text }) => text,
    );
    const keptFiles = records.flatMap((record) => record.keptFiles ?? []);
    const joined: RunRecord = {
      ...started,
      ...(ending && { ...ending, finishedAt: new Date().toISOString() }),
      engineVersion: records.at(-1)?.engineVersion ?? started.engineVersion,
      environment: joinEnvironments(
        started.environment,
        records.map(({ environment }) => environment),
      ),
      approximations: [...new Set(parts.flatMap((part) => part.approximations))],
      warnings: warnings.map(({ text }) => text),
      warningCodes: warnings.map(({ code }) => code),
      ...(keptFiles.length > 0 && { keptFiles }),
      isJudged: true,
      points: parts.flatMap((part) => part.points),
    };
    // The steps have the answers of their steady rds.
    const earlier = [
      ...records.map((step) => ({ ...step, points: [] })),
      ...this.#listResumed(owner),
    ];
    return withSearchAnswers(
      withAnswers(joined, owner.setup.job, [], earlier),
      owner.setup.job,
      known,
    );
  }

  /** Whole, and newest first. */
  #listResumed({ record, storeRoot }: ActiveRun): readonly RunRecord[] {
    const records =
      this.#resumed.get(record.id) ?? readResumedRecords(record, new Store(storeRoot));
    this.#resumed.set(record.id, records);
    return records;
  }
}

export function findStageSearch(
  { setup: { job } }: ActiveRun,
  stage: ProcedureStage,
): Search | undefined {
  const run = stage.kind === 'search' ? job.runs[stage.to - 1] : undefined;
  return run && findSearch(job, run);
}

/** An engine measures a trial as it does any point. */
export function asStagePoints(
  { kind }: ProcedureStage,
  points: readonly Point[],
): readonly Point[] {
  if (kind !== 'search') return points;
  return points.map((point) => (point.kind === 'measure' ? { ...point, kind: 'trial' } : point));
}

export function readStepRecord(id: string, step: number): RunRecord | undefined {
  const store = openStepStore(id, step);
  return [...store.listIds()].flatMap((own) => store.get(own) ?? [])[0];
}

export function storeSetupOutput(id: string, step: number, output: string): void {
  const { root } = openStepStore(id, step);
  makeFolder(root);
  writeAtomically(join(root, SETUP_LOG), output);
}

/** The record's log gets those of all its steps, and its `out` folder their reports. */
export function copyStepFiles({ id, records, stages, steps }: Procedure, owner: ActiveRun): void {
  const folder = new Store(owner.storeRoot).makeRecordFolder(owner.run.id);
  const logs: { heading: string; path: string }[] = [];
  steps.forEach((step, index) => {
    const stage = stages[step.stage];
    if (!stage || records[stage.record] !== owner.run.id) return;
    const store = openStepStore(id, index);
    const [own] = [...store.listIds()].map((stepId) => store.folderOf(stepId));
    const heading = `== Step ${index + 1}${stage.title ? `: ${stage.title}` : ''} ==\n`;
    logs.push({ heading, path: own ? join(own, 'engine.log') : join(store.root, SETUP_LOG) });
    if (!own || !fs.existsSync(join(own, 'out'))) return;
    makeFolder(join(folder, 'out'));
    for (const name of fs.readdirSync(join(own, 'out'))) {
      fs.copyFileSync(join(own, 'out', name), join(folder, 'out', `step-${index + 1}-${name}`));
    }
  });
  writeAtomically(join(folder, 'engine.log'), readLogs(logs));
}

/** A log may not fit in memory. */
function* readLogs(logs: readonly { heading: string; path: string }[]): Generator<Buffer> {
  for (const { heading, path } of logs.filter((log) => fs.existsSync(log.path))) {
    yield Buffer.from(heading);
    const file = fs.openSync(path, 'r');
    try {
      const block = Buffer.allocUnsafe(BLOCK_BYTES);
      for (let size; (size = fs.readSync(file, block)) > 0;) yield block.subarray(0, size);
    } finally {
      fs.closeSync(file);
    }
  }
}

interface StagePart {
  readonly points: readonly Point[];
  readonly approximations: readonly string[];
}

function joinPlain(records: readonly RunRecord[]): StagePart {
  return {
    points: records.flatMap(({ points }) => points),
    approximations: records.flatMap(({ approximations }) => approximations),
  };
}

function joinSearch(
  search: Search,
  records: readonly RunRecord[],
  known: readonly Point[],
): StagePart {
  const { result } = answerSearch(search, known);
  const confirming = records.find(({ points }) =>
    points.some(({ metrics }) => metrics === result?.metrics),
  );
  return {
    points: [...records.flatMap(({ points }) => points), ...(result ? [result] : [])],
    approximations: confirming?.approximations ?? [],
  };
}

/** They cover the searches of the records that it resumes too. */
function withSearchAnswers(record: RunRecord, job: Job, known: readonly Point[]): RunRecord {
  const { rdDirectives = [] } = job.plan;
  const searches = listSearches(job);
  const answers = rdDirectives.flatMap((directives): Answer[] => {
    if (!directives.search) return record.answers?.filter(({ rd }) => rd === directives.rd) ?? [];
    const own = searches.filter(({ run }) => run.definition === directives.rd);
    const found = own.map((search) => answerSearch(search, known));
    const results = found.flatMap(({ result }) => result ?? []);
    const planned = own.map(({ run }) => run);
    return [
      ...found.map(({ answer }) => answer),
      ...answerRequirements(directives, planned, results, job.request),
    ];
  });
  return rdDirectives.length > 0 ? { ...record, answers } : record;
}

/** A set-up command may change what the first check saw, so the steps' own entries count. */
function joinEnvironments(checked: Environment, steps: readonly Environment[]): Environment {
  const seen = steps.flatMap((environment) => listDevices({ environment }));
  const devices = listDevices({ environment: checked }).map((device) => {
    const own = seen.filter(({ name }) => name === device.name);
    const after = own.at(-1)?.after;
    return { ...(own[0] ?? device), ...(after && { after }) };
  });
  const ofSteps = steps.flatMap((environment) => listHosts({ environment }));
  const hosts = listHosts({ environment: checked }).map((host) =>
    joinEnvironments(
      host,
      ofSteps.filter(({ name }) => name === host.name),
    ),
  );
  return { ...checked, devices, ...(hosts.length > 0 && { hosts }) };
}
