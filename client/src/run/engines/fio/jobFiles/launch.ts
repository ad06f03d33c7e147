// The script that takes fio through the sets of a job file, under the guard.
import { groupBy, uniqueBy } from '#common/lists';
import type { GuardedPath } from '#common/guard';
import { parseDirections } from '#common/plan/fio';
import type { Problem } from '#common/record';
import { onlyChecks } from '#languages/fio';
import { namesSharingData } from '#run/guard/paths';
import { findSpan, refuseIfAny, type Job } from '#run/job';
import { commandLine, quoted } from '#run/targets/quote';
import type { PreparedLaunch, Setup } from '../../engine';
import { assembleLaunch } from '../launch';
import { hasEffect, planSteps, type Step } from './layout';
import {
  findObstacleToLiveFigures,
  findSet,
  layoutText,
  listWritersLeftOut,
  pointText,
  type JobSet,
} from './sets';
import steps from './steps.sh';

interface Context {
  readonly setup: Setup;
  /** By each spelling. */
  readonly guarded: ReadonlyMap<string, GuardedPath>;
  readonly files: Map<string, string>;
}

export function prepareLaunch(setup: Setup): PreparedLaunch {
  const { job, base, guarded = [] } = setup;
  const spelled = guarded.flatMap((entry) =>
    (entry.spellings ?? []).map((spelling) => [spelling, entry] as const),
  );
  const context: Context = { setup, guarded: new Map(spelled), files: new Map() };
  const sets = job.runs.map((run) => findSet(job, run));
  const distinct = uniqueBy(sets, ({ run }) => String(run.planned));
  const all = planSteps(sets, setup);
  refuseIfAny(all.flatMap((step) => findUnwrittenData(step, job)));
  const lines = [
    `base=${quoted(base)}`,
    steps,
    ...distinct.flatMap((set) => listNameChecks(set, sets.indexOf(set))),
    ...all.flatMap((step, index) => listStepLines(step, index, context)),
  ];
  const files = Object.fromEntries(context.files);
  return assembleLaunch([{ lines, files, approximations: distinct.flatMap(listNotes) }], setup);
}

/** A job that checks a file which has only been laid out would report it as corrupt. */
function findUnwrittenData({ set, laidOut }: Step, job: Job): Problem[] {
  return set.members.flatMap((member) => {
    const isLost = onlyChecks(member.options) && laidOut.has(member.name);
    const [writer] = isLost ? listWritersLeftOut(member, set, job) : [];
    if (writer === undefined) return [];
    const message = `[${member.name}] verifies what [${writer}] writes, and that data is not there. Run the whole file, or [${writer}] first.`;
    return { code: 'no-data', message, span: findSpan(job.plan, 'job', member.name) };
  });
}

function listStepLines(step: Step, index: number, context: Context): string[] {
  const { set, layouts, laidOut } = step;
  const { job, folder } = context.setup;
  const { planned, repeat, round, skipFile } = set.run;
  const file = addJobFile('point', set, pointText(set, job, laidOut), context);
  const report = [
    `point-${planned + 1}`,
    ...(repeat > 1 ? [`repeat-${repeat}`] : []),
    ...(round ? [`round-${round}`] : []),
  ];
  const all = set.members.flatMap(({ files }) => files);
  const hasDumps = all.some(({ role }) => role === 'dump');
  const states = all.filter(({ role }) => hasDumps && role === 'state');
  const options = [
    ...(isReadOnly(step) ? ['--readonly'] : []),
    ...(hasDumps ? [quoted(`--aux-path=${folder}/aux`)] : []),
  ];
  const interval = findObstacleToLiveFigures(set) ? 0 : 1;
  const start = `echo start ${index}`;
  const lines = [
    ...layouts.flatMap((own, at) => [
      ...listNameChecks(own, job.runs.indexOf(own.run)),
      ['guard begin', ...listLayoutNames(own, context)].join(' '),
      ...(at === 0 ? [start, 'echo layout'] : []),
      `lay_out ${addJobFile('layout', own, layoutText(own, job), context)}`,
      'guard end',
    ]),
    ...listNameChecks(set, index),
    ['guard begin', ...listPointNames(step, context)].join(' '),
    ...states.map(({ path }) => `link_state ${quoted(path)}`),
    layouts.length > 0 ? 'echo laid' : start,
    ['measure', file, report.join('-'), interval, 0, ...options].join(' '),
    'guard end',
    ...(hasDumps ? ['keep_dumps'] : []),
    'print_report',
    'echo done',
  ];
  return skipFile ? [`if [ ! -e ${skipFile} ]; then`, ...lines, 'fi'] : lines;
}

/** Gives its name. Repeats and rounds share a file. */
function addJobFile(kind: string, set: JobSet, text: string, { files }: Context): string {
  for (let variant = 1; ; variant++) {
    const name = `${kind}-${set.run.planned + 1}${variant > 1 ? `-${variant}` : ''}`;
    if ((files.get(`${name}.fio`) ?? text) !== text) continue;
    const exports = Object.entries(set.environment).map(
      ([key, value]) => `export ${key}=${quoted(value)}\n`,
    );
    files.set(`${name}.fio`, text).set(`${name}.env`, `${exports.join('')}:\n`);
    return name;
  }
}

function listNameChecks({ members }: JobSet, index: number): string[] {
  return members.flatMap(({ assumes }, at) =>
    assumes
      ? `check_name ${commandLine([assumes.path, assumes.isSpecial ? 'yes' : 'no'])} ${index} ${at}`
      : [],
  );
}

/** With this option fio also refuses to lay out a file, and so cannot delete a short one. */
function isReadOnly({ set: { members }, laysOut }: Step): boolean {
  return members.every(({ options, files }) => {
    const { writes, trims } = parseDirections(options.rw);
    const isChanged = files.some(
      (file) => file.role === 'data' && hasEffect(file, 'write', 'trim', 'overwrite', 'grow'),
    );
    return !laysOut && !writes && !trims && !isChanged;
  });
}

/** The words for the guard's `begin`, which say what a layout may do to each file. */
function listLayoutNames({ members }: JobSet, { guarded }: Context): string[] {
  const names = members.flatMap(({ files }) =>
    files.flatMap((file) => {
      const entry = guarded.get(file.path);
      if (entry?.kind !== 'named') return [];
      if (file.role === 'output' || file.role === 'memory') return `${entry.name}:any`;
      const isLaidOut = file.role === 'data' && hasEffect(file, 'layout');
      return isLaidOut ? { name: entry.name, bytes: file.bytes ?? 0 } : [];
    }),
  );
  return joinLengths(names);
}

/** The same for a point. */
function listPointNames({ set, laidOut }: Step, { setup, guarded }: Context): string[] {
  const uses = set.members.flatMap((member) =>
    member.files.flatMap((file) => {
      const entry =
        file.role === 'log' || file.role === 'dump' ? undefined : guarded.get(file.path);
      return entry && file.effects.some((effect) => effect !== 'read')
        ? { member, file, entry }
        : [];
    }),
  );
  const written = uses
    .filter(({ file }) => hasEffect(file, 'write', 'trim', 'overwrite', 'grow'))
    .map(({ entry }) => entry);
  const sharers = namesSharingData(
    setup,
    written.map(({ path }) => path),
  );
  const renewed = [...groupBy(uses, ({ entry }) => entry)].flatMap(([{ name, kind }, own]) => {
    if (kind !== 'named') return [];
    if (own.every(({ member, file }) => file.role === 'data' && member.options['unlink']))
      return `${name}:gone`;
    return own.flatMap(({ member, file }): (string | Length)[] => {
      const mayLayOut = hasEffect(file, 'layout') && !laidOut.has(member.name);
      if (hasEffect(file, 'delete') || (mayLayOut && !file.bytes)) return [`${name}:any`];
      return [{ name, bytes: mayLayOut ? (file.bytes ?? 0) : 0 }];
    });
  });
  return [...new Set([...written.map(({ name }) => name), ...sharers, ...joinLengths(renewed)])];
}

/** A file that is missing, or shorter than this, may be made anew. */
interface Length {
  readonly name: string;
  readonly bytes: number;
}

/** The guard obeys the last word on a file, so the greatest length comes after the others, and `any` last. */
function joinLengths(all: readonly (string | Length)[]): string[] {
  const lengths = all
    .filter((one) => typeof one !== 'string')
    .toSorted((a, b) => a.bytes - b.bytes);
  const words = lengths.map(({ name, bytes }) => `${name}:${bytes}`);
  return [...new Set([...words, ...all.filter((one) => typeof one === 'string')])];
}

function listNotes(set: JobSet): string[] {
  const title = `[${set.run.definition}]`;
  const obstacle = findObstacleToLiveFigures(set);
  const isDelayed =
    set.earlierWorkers > 0 && set.members.some(({ options }) => options['startdelay']);
  const notes = [
    obstacle &&
      `${title} has figures only at its end, without intervals or CPU use, since ${obstacle}.`,
    isDelayed &&
      `The startdelay in ${title} counts from the start of these jobs. fio alone counts it from the start of the whole file.`,
  ];
  return notes.filter((note) => typeof note === 'string');
}
