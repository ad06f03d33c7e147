// The files of the sampler, which the supervisor starts beside every engine.
import { posix } from 'node:path';
import { describePoint } from '#languages';
import type { Job } from '../job';
import { assignments, quoted } from '../targets/quote';
import common from '../targets/scripts/common.sh';
import devices from '../targets/scripts/devices.sh';
import type { RunFolder, SamplerSettings } from '../targets/target';
import type { Setup } from '../engines/engine';
import awk from './sampler.awk';
import sampler from './sampler.sh';

const PERIOD_MS = { least: 250, most: 5000 };
/** Each path delays the first sample, so beyond this many their folders stand for them. */
const MOST_FILES = 16;
const SAMPLES_PER_POINT = 40;
/** Samples that drift against the intervals show more exactly when those end. */
const SHARE_OF_INTERVAL = 0.93;

export function planSampling(
  job: Job,
  { guarded = [], directories = {} }: Pick<Setup, 'guarded' | 'directories'>,
): SamplerSettings {
  const periodMs = job.runs.reduce((least, run) => {
    const { measuredSec = 0 } = describePoint(run);
    const seconds = Math.min(measuredSec / SAMPLES_PER_POINT, SHARE_OF_INTERVAL * run.interval);
    return run.kind === 'measure' ? Math.min(least, 1000 * seconds) : least;
  }, PERIOD_MS.most);
  const isMany = guarded.length > MOST_FILES;
  const data = guarded
    .filter(({ kind }) => kind !== 'side')
    .map(({ kind, path }) => (isMany && kind === 'named' ? posix.dirname(path) : path));
  return {
    paths: [...new Set([...data, ...Object.values(directories)])],
    periodMs: Math.round(Math.max(PERIOD_MS.least, periodMs)),
  };
}

export function samplerFiles(
  { id, folder }: RunFolder,
  { paths, periodMs, isPart, pathsFile }: SamplerSettings,
): Record<string, string> {
  const variables = {
    id,
    folder,
    period_ms: String(periodMs),
    is_part: isPart ? 'yes' : '',
    disk: '',
  };
  const calls = paths.map((path) => `"$1" ${quoted(path)}`);
  if (pathsFile !== undefined)
    calls.push(
      `while IFS= read -r listed; do "$1" "$listed" </dev/null; done <${quoted(pathsFile)}`,
    );
  const eachPath = ['each_path() {', ':', ...calls, '}'];
  return {
    'sampler.sh': [assignments(variables), ...eachPath, common, devices, sampler].join('\n'),
    'sampler.awk': awk,
  };
}
