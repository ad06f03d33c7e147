// The quick fixes that several checks offer.
import type { Fix } from '#common/finding';
import { lineBreakOf } from '#common/source';
import { spanInLine, type Edit } from '#common/span';
import { sourceLines } from '#server/languages/shared/analysis';
import { replacement } from '#server/languages/shared/findings';
import { insertLineAbove } from '#server/languages/shared/suppression';
import type { Job } from '../model/job';
import type { OptionLine } from '../model/state';
import { SWEEP } from '../model/sweeps';
import { lineSpan, type JobFileLine } from '../syntax/parse';

/** Absent where the line has a variable, which the new text would replace. */
export function rewrite({ line, uses }: OptionLine, text: string): Fix | undefined {
  return uses.length > 0 ? undefined : replacement(`Change to ${text}`, lineSpan(line), text);
}

export function removeLine(line: JobFileLine): Fix {
  const { source, number, remark, column } = line;
  const isLast = number >= sourceLines(source).length;
  const whole = { ...spanInLine(source.path, number, 1, 1), endLine: number + 1 };
  const span = remark
    ? spanInLine(source.path, number, column, remark.column)
    : isLast
      ? lineSpan(line)
      : whole;
  return replacement('Remove this line', span, '');
}

export function insertBelow(
  { source, number, column, kind }: JobFileLine,
  ...texts: string[]
): Edit {
  const written = sourceLines(source)[number - 1] ?? '';
  const indent = kind === 'header' ? '' : written.slice(0, column - 1);
  const span = spanInLine(source.path, number, written.length + 1, written.length + 1);
  return { span, text: texts.map((text) => lineBreakOf(source.text) + indent + text).join('') };
}

export function addBelow(line: JobFileLine | undefined, ...texts: string[]): Fix | undefined {
  return line && { title: `Add ${texts.join(' and ')}`, edits: [insertBelow(line, ...texts)] };
}

/** Changes the line that sets an option. Without one, adds a line below `near`, or else the header. */
export function setOption(job: Job, key: string, text: string, near?: OptionLine): Fix | undefined {
  const setting = job.settings.get(key);
  return setting ? rewrite(setting, text) : addBelow(near?.line ?? job.section.header, text);
}

/** Puts a variable in place of the value, and sweeps it above the section. */
export function toSweep(
  { line, name, section: { header }, uses }: OptionLine,
  values: readonly string[],
): Fix | undefined {
  if (uses.length > 0 || header?.source !== line.source) return undefined;
  const variable = name.toUpperCase().replace(/\W/g, '_');
  return {
    title: `Measure each value (${SWEEP})`,
    edits: [
      insertLineAbove(
        header.source,
        header.number,
        `# ${SWEEP} ${variable}=${[...new Set(values)].join(',')}`,
      ),
      { span: lineSpan(line), text: `${name}=\${${variable}}` },
    ],
  };
}
