// What stops Vdbench from running exactly the plan.
import type { FlatDefinition, FlatItem, Named } from '#common/plan';
import type { Problem } from '#common/record';
import { findSpan, type Job } from '#run/job';
import type { Probe } from '#run/targets/target';
import { findMissingBaseRate } from '../support';
import { objectionsOnHosts } from './hosts';

/** Vdbench reads 32,768 lines, and each point becomes one. */
const MOST_LINES = 32_000;

/** The first version that has each parameter, by section. */
export const SINCE: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  general: {
    loop: '5.04.06',
    timeout: '5.04.07',
    ios_per_jvm: '5.04.07',
    fwd_thread_adjust: '5.04.07',
  },
  hd: { master: '5.04.07' },
  fsd: { mask: '5.04.07', cloud: '5.04.07' },
};

/** From this version on, a value up to 100 of these is a percentage. Before, it was not. */
const PERCENTAGES = { since: '5.04.07', keys: /^(maxdata(read|written)?|wss)$/ };

export function objectionsTo(job: Job, { runsFolder, programs }: Probe): Problem[] {
  const { plan } = job;
  const version = programs.vdbench?.version ?? '';
  const problems = [
    ...plan.definitions.flatMap((definition) =>
      definition.items.flatMap((item) => objectionToItem(item, definition, version) ?? []),
    ),
    ...misread(job, version),
    ...findMissingBaseRate(job),
    ...objectionsOnHosts(job),
    ...objectionToFolder(runsFolder),
    ...unsafeSidePaths(job),
  ];
  if (job.runs.length + plan.places.length > MOST_LINES) {
    const message = `Vdbench cannot read a profile with ${job.runs.length} points. Run fewer rds at a time.`;
    problems.push({ code: 'limit-exceeded', message });
  }
  return problems;
}

/** Vdbench deletes files in its report folder, and hands its path to `chmod -R` unquoted. */
export function objectionToFolder(folder: string): Problem[] {
  if (/^\/[\w./-]+$/.test(folder)) return [];
  const message = `Vdbench is not safe with a report folder in ${folder}. Set BENCHLENS_RUN_DIR on the target to an absolute path of plain letters, digits, dots and hyphens.`;
  return [{ code: 'unsafe-folder', message }];
}

/** Vdbench hands the names of these files to `chmod 777` through a shell, unquoted. */
function unsafeSidePaths({ plan }: Job): Problem[] {
  return plan.writes
    .filter(({ name, path }) => /^(monitor|replay|log)$/.test(name) && !/^[\w./+-]+$/.test(path))
    .filter(({ kind }) => kind === 'side')
    .map(({ path, span }) => {
      const message = `Vdbench would pass ${path} to a shell without quotes, and so change other files. Use a path of plain letters, digits, dots and hyphens.`;
      return { code: 'unsafe-folder', message, span };
    });
}

function objectionToItem(
  { key, text, span }: FlatItem,
  { section }: FlatDefinition,
  version: string,
): Problem | undefined {
  const since = SINCE[section]?.[key];
  if (since !== undefined && version < since) {
    const message = `${key}= needs Vdbench ${since}, and the target has ${version}.`;
    return { code: 'too-new', message, span };
  }
  if (section === 'general' && key === 'loop') {
    const message =
      'loop= would start runs that the plan does not have. Leave it out, and ask BenchLens to repeat the run.';
    return { code: 'unsupported', message, span };
  }
  const isReplaced = key === 'lun' || key === 'anchor';
  if (section !== 'general' && section !== 'hd' && !isReplaced && /[$!#]host/.test(text)) {
    const message = `Vdbench would replace the host marker in ${text}, which the plan leaves as it is. Put the item on the definition's first line.`;
    return { code: 'unsupported', message, span };
  }
  return undefined;
}

function misread({ plan, runs }: Job, version: string): Problem[] {
  if (version >= PERCENTAGES.since) return [];
  const misreadIn = (section: string, settings: Named): Problem[] =>
    Object.entries(settings)
      .filter(([key, value]) => PERCENTAGES.keys.test(key) && Math.abs(Number(value)) <= 100)
      .map(([key]) => ({
        code: 'too-new',
        message: `Vdbench ${version} does not read this ${key}= as a percentage. Give it in bytes.`,
        span: findSpan(plan, section, settings.name, key),
      }));
  for (const { definition, parameters } of runs) {
    const found = [
      ...misreadIn('rd', { ...parameters.rd, name: definition }),
      ...(parameters.fsds ?? []).flatMap((fsd) => misreadIn('fsd', fsd)),
    ];
    if (found.length > 0) return found;
  }
  return [];
}
