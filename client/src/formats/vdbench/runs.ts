// Merges the sections that the files of one execution have for each run.
import { definitionOf, isFill, isFormat, plannedName, type RunHeading } from './heading';
import type { ParsedFile } from './parsedFile';
import { commonestSpacing, type RunLocator, type RunSection } from './sections';
import { DAY, secondsFrom, stepFrom } from './times';

export interface OutputRun {
  readonly name: string;
  readonly heading: RunHeading | undefined;
  /** The file that its figures come from. `section` is the run's section in that file. */
  readonly file: ParsedFile;
  readonly section: RunSection;
  /** The run's section in each file that has one. */
  readonly sections: readonly RunSection[];
  /** From the most precise file that has it. */
  readonly average: RunSection['average'];
  /** In seconds. No report prints it, so it is inferred. Absent with too few rows. */
  readonly interval: number | undefined;
}

/** `files` come in the order of their precision. */
export function mergeRuns(files: readonly ParsedFile[]): OutputRun[] {
  const countNamed = ({ sections }: ParsedFile): number =>
    sections.filter(({ name }) => name).length;
  const [fullest] = files.toSorted((a, b) => countNamed(b) - countNamed(a) || b.rows - a.rows);
  if (!fullest) return [];
  const found = fullest.sections.map((): FileSection[] => []);
  for (const file of files) {
    const find = createRunLocator(fullest.sections);
    for (const section of file.sections) {
      const index = file === fullest ? section.index : find(section);
      if (index !== undefined) found[index]?.push({ file, section });
    }
  }
  const runs = found.flatMap((own, index) => mergeRun(own, index) ?? []);
  // A format is often too short to show its interval, which is that of its rd.
  return runs.map((run, index) => {
    const next = runs[index + 1];
    const isFormatOfNext = isFormat(run.name) && next?.name === definitionOf(run.name);
    return isFormatOfNext ? { ...run, interval: next?.interval ?? run.interval } : run;
  });
}

/** Matches by name and time: the runs of a sweep have one name, and a file may lack some. */
export function createRunLocator(sections: readonly RunSection[]): RunLocator {
  let next = 0;
  return ({ name, from }) => {
    if (name === undefined) return undefined;
    for (let index = next; index < sections.length; index++) {
      const section = sections[index];
      if (section?.name !== name || hadEnded(section, from)) continue;
      next = index + 1;
      return index;
    }
    return undefined;
  };
}

/** Whether the section has fewer rows than its interval numbers imply. */
export function hasMissingRows({ intervals, last, average }: RunSection): boolean {
  return intervals < Math.max(last?.number ?? 0, average?.last ?? 0);
}

interface FileSection {
  readonly file: ParsedFile;
  readonly section: RunSection;
}

function mergeRun(found: readonly FileSection[], index: number): OutputRun | undefined {
  const [best] = found.toSorted(
    ({ section: a }, { section: b }) =>
      Number(b.average !== undefined) - Number(a.average !== undefined) ||
      b.intervals - a.intervals,
  );
  if (!best) return undefined;
  const sections = found.map(({ section }) => section);
  const heading = sections.find((section) => section.heading)?.heading;
  const name = plannedName(best.section.name ?? `run ${index + 1}`, heading);
  const average = sections.find((section) => section.average)?.average;
  return { ...best, name, heading, sections, average, interval: inferInterval(name, sections) };
}

function inferInterval(name: string, sections: readonly RunSection[]): number | undefined {
  const [spacing] = sections
    .flatMap((section) => commonestSpacing(section) ?? [])
    .toSorted((a, b) => b.times - a.times);
  // A fill reports each second, and may be slow to begin.
  if (isFill(name)) return spacing && spacing.times > 2 ? spacing.seconds : 1;
  return sections.map(intervalByHeading).find(Boolean) ?? spacing?.seconds;
}

/** The run's length divided by its intervals, which is right even if rows were printed late. */
function intervalByHeading({ heading, from, average }: RunSection): number | undefined {
  if (heading?.elapsed === undefined || !average) return undefined;
  const seconds = heading.elapsed + heading.warmup;
  const interval = seconds / average.last;
  const lateBy = stepFrom(from + seconds, average.time);
  const ranToItsEnd = lateBy > -0.5 && lateBy < 60;
  return ranToItsEnd && Number.isInteger(interval) ? interval : undefined;
}

/** Whether the run ended before `time`. False if it took 12 hours or more: times have no date. */
function hadEnded(section: RunSection, time: number): boolean {
  const { average } = section;
  if (!average) return false;
  const interval = intervalByHeading(section) ?? commonestSpacing(section)?.seconds ?? 1;
  const since = secondsFrom(average.time, time);
  return average.last * interval < DAY / 2 && since > 0.5 && since < DAY / 2;
}
