// What stops Vdbench from running on a target, or from running exactly the plan.
import type { FlatItem, Named } from '#common/plan';
import type { Problem } from '#common/record';
import { strayFolderText } from '#run/guard';
import { findSpan, type Job } from '#run/job';
import type { TouchedPath } from '#run/preflight/uses';
import type { Probe } from '#run/targets/target';
import type { Engine } from '../engine';
import { findMissingBaseRate } from '../support';
import { findUnsupportedOnHosts } from './hosts';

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

/** A plan follows the rules of this version and the later ones. */
const OLDEST = '5.04.05';
/** Before this version, Vdbench takes Java 10 to 19 for older than Java 7. */
const FIRST_FOR_ANY_JAVA = '5.04.07';
const JAVA_REMEDY = 'or set "java" to its path in benchlens.json.';

export function findUnsupported(job: Job, { runsFolder, programs }: Probe): Problem[] {
  const { plan } = job;
  const version = programs.vdbench?.version ?? '';
  const problems = [
    ...plan.definitions.flatMap(({ section, items }) =>
      items.flatMap((item) => checkItem(item, section, version) ?? []),
    ),
    ...checkPercentages(job, version),
    ...findMissingBaseRate(job),
    ...findUnsupportedOnHosts(job),
    ...checkFolder(runsFolder),
    ...checkSidePaths(job),
  ];
  if (job.runs.length + plan.places.length > MOST_LINES) {
    const message = `Vdbench cannot read a profile with ${job.runs.length} points. Run fewer rds at a time.`;
    problems.push({ code: 'limit-exceeded', message });
  }
  return problems;
}

/** Vdbench deletes files in its report folder, and hands its path to `chmod -R` unquoted. */
export function checkFolder(folder: string): Problem[] {
  if (/^\/[\w./-]+$/.test(folder)) return [];
  const message = `Vdbench is not safe with a report folder in ${folder}. Set BENCHLENS_RUN_DIR on the target to an absolute path of plain letters, digits, dots and hyphens.`;
  return [{ code: 'unsafe-folder', message }];
}

/** Vdbench hands the names of these files to `chmod 777` through a shell, unquoted. */
function checkSidePaths({ plan }: Job): Problem[] {
  return plan.writes
    .filter(({ name, path }) => /^(monitor|replay|log)$/.test(name) && !/^[\w./+-]+$/.test(path))
    .filter(({ kind }) => kind === 'side')
    .map(({ path, span }) => {
      const message = `Vdbench would pass ${path} to a shell without quotes, and so change other files. Use a path of plain letters, digits, dots and hyphens.`;
      return { code: 'unsafe-folder', message, span };
    });
}

function checkItem(
  { key, text, span }: FlatItem,
  section: string,
  version: string,
): Problem | undefined {
  const since = SINCE[section]?.[key];
  if (since !== undefined && version < since) {
    const message = `${key}= needs Vdbench ${since}, but the target has ${version}. Install a newer Vdbench, or remove that setting.`;
    return { code: 'too-new', message, span };
  }
  if (section === 'general' && key === 'loop') {
    const message =
      'BenchLens does not support loop=, because it would run points that are not in the plan. Remove it, and run the profile with repeats instead.';
    return { code: 'unsupported', message, span };
  }
  const isReplaced = key === 'lun' || key === 'anchor';
  if (section !== 'general' && section !== 'hd' && !isReplaced && /[$!#]host/.test(text)) {
    const message = `Vdbench would replace the host marker in ${text}, which the plan leaves as it is. Put the item on the definition's first line.`;
    return { code: 'unsupported', message, span };
  }
  return undefined;
}

function checkPercentages({ plan, runs }: Job, version: string): Problem[] {
  if (version >= PERCENTAGES.since) return [];
  const check = (section: string, settings: Named): Problem[] =>
    Object.entries(settings)
      .filter(([key, value]) => PERCENTAGES.keys.test(key) && Math.abs(Number(value)) <= 100)
      .map(([key]) => ({
        code: 'too-new',
        message: `Vdbench ${version} does not read this ${key}= as a percentage. Give it in bytes.`,
        span: findSpan(plan, section, settings.name, key),
      }));
  for (const { definition, parameters } of runs) {
    const found = [
      ...check('rd', { ...parameters.rd, name: definition }),
      ...(parameters.fsds ?? []).flatMap((fsd) => check('fsd', fsd)),
    ];
    if (found.length > 0) return found;
  }
  return [];
}

/** What Vdbench would delete or overwrite in an anchor, though it is no part of a tree. */
export function findAnchorProblems(touched: readonly TouchedPath[]): Problem[] {
  return touched.flatMap(({ use: { role, writes, span }, facts }) => {
    const { realPath, strayFolder, linkInTree } = facts;
    if (role !== 'anchor') return [];
    if (linkInTree !== undefined) {
      const message = `${linkInTree} in ${realPath} is a symbolic link, and Vdbench would overwrite or delete what it leads to. Remove the link, or choose another anchor.`;
      return { code: 'link-in-tree', message, span };
    }
    if (strayFolder === undefined || !writes.has('format')) return [];
    return { code: 'foreign-folder', message: strayFolderText(realPath, strayFolder), span };
  });
}

export const availability: Engine['availability'] = ({ programs: { vdbench, java } }: Probe) => {
  if (!vdbench) {
    return {
      problem:
        'Vdbench is not installed on the target. Download it from Oracle. Then put its vdbench script on the PATH, or set "vdbench" to its path in benchlens.json.',
    };
  }
  if (java?.version === undefined) {
    if (java?.obstacle) return { problem: `Vdbench needs Java. ${java.obstacle}` };
    const found = java
      ? `${java.path} does not report its version`
      : 'it is not installed on the target';
    return { problem: `Vdbench needs Java, but ${found}. Install Java 8 or later, ${JAVA_REMEDY}` };
  }
  const { version, path, complaint = '' } = vdbench;
  if (version === undefined) {
    const [first = 'nothing'] = complaint.split('\n').filter((line) => line.trim() !== '');
    return {
      problem: `${path} does not start. It says: ${first.trim()}. Check that its folder is complete, that its path has no spaces, and that it works with Java ${java.version}.`,
    };
  }
  if (version < OLDEST) {
    return { problem: `Vdbench ${version} is too old. Install ${OLDEST} or later.` };
  }
  const [major = 0, minor = 0] = java.version.split('.').map((part) => Number.parseInt(part));
  const release = major === 1 ? minor : major;
  const isMisjudged = version < FIRST_FOR_ANY_JAVA && release >= 10 && release <= 19;
  if (release >= 7 && !isMisjudged) return { version };
  return {
    problem: `Vdbench ${version} does not run on Java ${java.version}. Install Java 8, ${JAVA_REMEDY}`,
  };
};
