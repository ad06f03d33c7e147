// Vdbench runs all points in one process, so it calls the run's guard as its own startcmd and endcmd.
import type { FlatItem } from '#common/plan';
import { STEADY_WINDOW } from '#common/plan/directives';
import { textsOf, unescapeWords } from '#languages/vdbench/spelling';
import { namesFilledIn, namesWrittenBy } from '#run/guard/paths';
import { listLinkedHosts, linkSteps } from '#run/hosts/links';
import { assignments } from '#run/targets/quote';
import common from '#run/targets/scripts/common.sh';
import type { Job, JobRun } from '#run/job';
import type { Setup } from '../engine';
import type { Batch } from './batches';
import hook from './hook.sh';

const COMMAND_KEYS = ['startcmd', 'endcmd'] as const;

type Key = (typeof COMMAND_KEYS)[number];

interface RdItems {
  readonly batch: Batch;
  readonly items: readonly FlatItem[];
}

/** The script that `$GUARD_HOOK` names. With `hosts`, it has every host do each step. */
export function hookScript({ id, folder }: Record<'id' | 'folder', string>, hosts?: Setup): string {
  const steps = hosts
    ? linkSteps(listLinkedHosts(hosts), folder)
    : ['guard() { sh "$folder/guard.sh" "$@"; }'];
  return [assignments({ id, folder }), common, ...steps, hook].join('\n');
}

/** The guard's step before Vdbench starts, which may fill, format or mark luns before any rd. */
export function firstStep(setup: Setup): string {
  const { general = {} } = setup.job.runs[0]?.parameters ?? {};
  const writesAll = ['formatsds', 'concatenatesds', 'journal'].some((key) => general[key]);
  return ['begin', ...(writesAll || setup.hosts ? ['all'] : namesFilledIn(setup))].join(' ');
}

/** The general items, with the guard's steps around any commands among them. */
export function generalItems(items: readonly FlatItem[], setup: Setup): string[] {
  const steps = { startcmd: firstStep(setup), endcmd: 'end' };
  return [
    ...textsOf(items.filter(({ key }) => !isCommand(key))),
    ...COMMAND_KEYS.flatMap((key) => {
      const own = items.filter((item) => item.key === key);
      return own.length > 0 ? wrapCommands(key, own, [steps[key]]) : [];
    }),
  ];
}

/**
 * The commands of each rd. Vdbench's own pause comes after the startcmd of its master, which would
 * leave the time between the check and the I/O unguarded. So the pause moves into the endcmd. Where
 * that runs on the hosts, the next check runs there too, which is after the pause.
 */
export function commandItems(rds: readonly RdItems[], setup: Setup): string[][] {
  let followsPause = false;
  return rds.map(({ batch: { format, point, curve, main }, items }) => {
    const [starts = [], ends = []] = COMMAND_KEYS.map((key) =>
      items.filter((item) => item.key === key),
    );
    const begin = ['begin', ...namesWrittenBy(main, setup), ...(format ? ['formatting'] : [])];
    const pauses = [format ?? [], point ?? [], curve]
      .flat()
      .map((run) => (run === setup.job.runs.at(-1) ? 0 : run.pause));
    const hasPause = pauses.some((seconds) => seconds > 0);
    const movesPause = hasPause && isOnMaster(ends);
    const keepsPause = hasPause && !movesPause;
    const place = followsPause || (keepsPause && pauses.length > 1) ? 'slave' : 'master';
    followsPause = keepsPause;
    const skip = skipSteps(main, setup.job);
    const pause = `pause ${setup.job.runs.indexOf(main)} ${pauses.join(' ')}`;
    return [
      ...wrapCommands('startcmd', starts, [...skip, begin.join(' ')], place),
      ...wrapCommands('endcmd', ends, movesPause ? ['end', pause] : ['end']),
      ...(movesPause ? ['pause=0'] : []),
    ];
  });
}

/** Rounds are skipped through Vdbench's monitor file, so the profile must have none of its own. */
export function skipsRounds({ plan, runs }: Job): boolean {
  const hasMonitor = plan.writes.some(({ kind, name }) => kind === 'side' && name === 'monitor');
  return !hasMonitor && runs.some(({ skipFile }) => skipFile);
}

/** Vdbench cannot leave an rd out. It can only end that one, or all, after the first interval. */
function skipSteps(run: JobRun, job: Job): string[] {
  const { skipFile, round = 0 } = run;
  if (round <= STEADY_WINDOW || !skipsRounds(job)) return [];
  const request = job.runs.at(-1)?.skipFile === skipFile ? 'end_vdbench' : 'end_rd';
  return [`skip ${job.runs.indexOf(run)} ${skipFile} ${request}`];
}

export function isCommand(key: string): boolean {
  return COMMAND_KEYS.some((known) => known === key);
}

/** Vdbench keeps one list for each keyword, and runs all of it on the master or on the hosts. */
function wrapCommands(
  key: Key,
  own: readonly FlatItem[],
  steps: readonly string[],
  place = 'master',
): string[] {
  const calls = steps.map(hookCall).join(',');
  if (own.length === 0) return [`${key}=(${calls},${place})`];
  return [`${key}=${hookCall('release')}`, ...textsOf(own), `${key}=(${calls})`];
}

/** With `exec`, no shell between Vdbench and the hook can end and so let the point begin. */
function hookCall(step: string): string {
  return `"exec sh $GUARD_HOOK ${step}"`;
}

function isOnMaster(own: readonly FlatItem[]): boolean {
  const place = own.flatMap(unescapeWords).findLast((entry) => /^(master|slave)$/i.test(entry));
  return own.length === 0 || place?.toLowerCase() === 'master';
}
