// Rebuilds the profile of an output folder from parmfile.html, as one text that names no other
// file, and matches the runs with its plan.
import { win32 } from 'node:path';
import type { Run } from '#common/plan';
import { MAX_FILE_BYTES } from '#common/source';
import { LONGEST_LINE, type TextSource, type ImportTools } from '../importer';
import { matchPlan } from './matching';
import type { CommandLine } from './metadata';
import type { OutputRun } from './runs';

interface MatchedProfile {
  /** The rebuilt text, by its path in the record. */
  readonly kept: Readonly<Record<string, string>>;
  /** The planned run of each run of the output. Absent unless they all agree. */
  readonly planned?: readonly (Run | undefined)[];
  readonly plannedPoints?: number;
  /** The rds that are marked as preparations. */
  readonly preparations?: readonly string[];
  readonly warnings: readonly string[];
}

const NO_LOG =
  'The folder has no logfile.html, so the command line is unknown. BenchLens assumes that parmfile.html ran without flags such as -v.';
const OPENING = /^\s*(?:<title>.*<\/title>)?<pre>/;
const FILE = /^\* Contents of parameter file: (.*)/;
const SUBSTITUTED = /^ +variable substitution: (.*)/;
const INCLUDED = '* Contents of include file:';
/** Old versions go on to print the profile once more. */
const AGAIN = '*Contents of complete parameterfile';
const COMMENT = /^\s*(?:[*#/]|$)/;
/** The flags that stand for a setting of every rd. Vdbench ignores a time of 0. */
const TIMES = { e: 'elapsed', i: 'interval', w: 'warmup' };
const FORMATS = new Map([
  ['-cy', 'format=yes'],
  ['-co', 'format=only'],
  ['-cn', 'format=no'],
]);
/** Those that stand for a general parameter. */
const GENERAL = new Map([
  ['-v', 'validate=yes'],
  ['-vr', 'validate=read_after_write'],
  ['-vw', 'validate=no_preread'],
  ['-vt', 'validate=time'],
  ['-j', 'journal=yes'],
  ['-jn', 'journal=noflush'],
]);
/** Those that change which runs there are, or the reports, but not what a run does. */
const HARMLESS = /^-(?:[foplrdk]|mb$|[cs]$|[eiw]\d+$)/;

/** `commandLine` is absent where the folder has no log. */
export async function matchProfile(
  parmfile: TextSource | undefined,
  runs: readonly OutputRun[],
  commandLine: CommandLine | undefined,
  version: string,
  tools: ImportTools,
): Promise<MatchedProfile> {
  if (!parmfile) return { kept: {}, warnings: [] };
  const given = commandLine ?? { words: [], extras: undefined };
  const rebuilt = await rebuildProfile(parmfile, given, version);
  if (typeof rebuilt === 'string') return unmatched({}, rebuilt);
  const kept = { [`profile/${rebuilt.name}`]: rebuilt.text };
  if (runs.length === 0) return { kept, warnings: [] };

  const plan = await tools.plan(rebuilt.text);
  if (!plan) return unmatched(kept, 'the profile in parmfile.html cannot be run as it is written');
  const match = matchPlan(runs, plan, given.words);
  if ('unplanned' in match) {
    return unmatched(kept, `rd ${match.unplanned.name} did not run as parmfile.html defines it`);
  }
  const preparations = (plan.rdDirectives ?? []).flatMap(({ rd, isPreparation }) =>
    isPreparation ? rd : [],
  );
  const measured = plan.runs.filter(
    ({ kind, definition }) => kind === 'measure' && !preparations.includes(definition),
  );
  return {
    kept,
    planned: match.planned.map((run) => run && withoutSearch(run)),
    plannedPoints: measured.length,
    preparations,
    warnings: commandLine ? [] : [NO_LOG],
  };
}

/** To Vdbench a search is a comment, so what it measured is not the rate that a search finds. */
function withoutSearch(run: Run): Run {
  const { search, ...rd } = run.parameters.rd;
  return search === undefined ? run : { ...run, parameters: { ...run.parameters, rd } };
}

function unmatched(kept: MatchedProfile['kept'], reason: string): MatchedProfile {
  return {
    kept,
    warnings: [
      `The results were imported, but are not shown beside the lines of a profile, because ${reason}.`,
    ],
  };
}

/** The profile, or why it cannot be rebuilt. */
async function rebuildProfile(
  parmfile: TextSource,
  { words, extras }: CommandLine,
  version: string,
): Promise<{ name: string; text: string } | string> {
  const flags = words.filter((word) => word.startsWith('-'));
  const unknown = flags.find(
    (flag) => !(HARMLESS.test(flag) || FORMATS.has(flag) || GENERAL.has(flag)),
  );
  if (unknown !== undefined) return `a profile cannot express Vdbench's flag ${unknown}`;
  const read = await readProfileLines(parmfile, parseVariables(words), version);
  if (typeof read === 'string') return read;

  const general = flags
    .flatMap((flag) => GENERAL.get(flag) ?? [])
    .filter((item) => !read.some((line) => line.trimStart().startsWith(item)));
  const lines = withOverrides(withExtras(read, extras), listOverrides(flags));
  const path = read.map((line) => FILE.exec(line)?.[1]).find(Boolean) ?? '';
  const stem = win32
    .parse(path.trim())
    .name.replace(/[^\w.-]|^\./g, '_')
    .slice(0, 100);
  return {
    name: `${stem || 'profile'}.vdb`,
    text: `${[...general, ...lines].join('\n').trim()}\n`,
  };
}

export function parseVariables(words: readonly string[]): Record<string, string> {
  const pairs = words.flatMap((word) => [...word.matchAll(/^([^-=][^=]*)=(.*)/g)]);
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name, value]));
}

/** The lines with the variables filled in, or why they are not all there. */
async function readProfileLines(
  parmfile: TextSource,
  variables: Readonly<Record<string, string>>,
  version: string,
): Promise<string[] | string> {
  const lines: string[] = [];
  let length = 0;
  for await (const written of parmfile.lines()) {
    if (written.startsWith(AGAIN)) break;
    const line = lines.length === 0 ? written.replace(OPENING, '') : written;
    // Vdbench shows its substitutions, except those in an included file.
    const [, substituted] = SUBSTITUTED.exec(line) ?? [];
    if (substituted !== undefined) lines.pop();
    lines.push(substituted ?? withVariables(line, variables, version));
    const own = Math.max(written.length, lines.at(-1)?.length ?? 0);
    if (own >= LONGEST_LINE && !COMMENT.test(line))
      return 'parmfile.html has a line that is too long';
    length += own;
    if (length > MAX_FILE_BYTES) return 'parmfile.html is too large for a profile';
  }
  const includes = lines.filter((line) => /^\s*include=/.test(line)).length;
  if (includes > lines.filter((line) => line.startsWith(INCLUDED)).length) {
    return 'parmfile.html lacks a file that the profile includes';
  }
  // An `eof` ends only its own file, and what followed it there is not shown.
  return lines.map((line) => (/^\s*(?:include=|eof)/.test(line) ? `* ${line}` : line));
}

function withVariables(
  line: string,
  variables: Readonly<Record<string, string>>,
  version: string,
): string {
  if (COMMENT.test(line)) return line;
  let result = line;
  const longestFirst = Object.entries(variables).toSorted(([a], [b]) => b.length - a.length);
  for (const [name, value] of longestFirst) {
    // A value may name the next variable, many times over.
    if (result.length > LONGEST_LINE) break;
    result = result.replaceAll(`$${name}`, () => value).replaceAll(`!${name}`, () => value);
    // In this version, a variable also overwrites the value after `NAME=`.
    const at = version === '5.04.05' ? result.indexOf(`${name}=`) : -1;
    if (at >= 0)
      result = result.slice(0, at) + result.slice(at).replace(/=[^,]*/, () => `=${value}`);
  }
  return result;
}

/** `+` adds to each statement that begins with `rd` and is written on one line. */
function withExtras(lines: readonly string[], extras: string | undefined): readonly string[] {
  if (extras === undefined) return lines;
  let goesOn = false;
  return lines.map((line) => {
    if (COMMENT.test(line)) return line;
    const text = line.trim();
    const [items = ''] = text.split(' ');
    const isExtended = !goesOn && text.startsWith('rd') && !text.endsWith(',');
    goesOn = items.endsWith(',');
    return isExtended ? `${items},${extras}` : line;
  });
}

function listOverrides(flags: readonly string[]): string[] {
  const times = Object.entries(TIMES).flatMap(([letter, key]) => {
    const seconds = Number(flags.findLast((flag) => flag[1] === letter)?.slice(2));
    return seconds > 0 ? `${key}=${seconds}` : [];
  });
  return [...times, ...flags.flatMap((flag) => FORMATS.get(flag) ?? [])];
}

/** The last value of a keyword counts, so they go at the end of each rd. */
function withOverrides(lines: readonly string[], overrides: readonly string[]): readonly string[] {
  if (overrides.length === 0) return lines;
  const added = ['* From the command line', overrides.join(',')];
  const isRd = (line: string): boolean => /^\s*rd=/i.test(line);
  const first = lines.findIndex(isRd);
  const each = lines.flatMap((line, at) => (at > first && isRd(line) ? [...added, line] : [line]));
  return [...each, ...added];
}
