// Checks of the lines and sections, before any option is read.
import { splitLines, UNDECODED, type SourceFile } from '#common/source';
import { spanInLine } from '#common/span';
import { grouped, shortened } from '#common/words';
import {
  checkByteOrderMark,
  replacement,
  reportUndecoded,
} from '#server/languages/shared/findings';
import { insertLineAbove } from '#server/languages/shared/suppression';
import type { FioReporter } from '../findings';
import { FIO_LIMITS } from '../limits';
import { label } from '../model/job';
import type { JobFile } from '../model/jobFile';
import type { JobSection } from '../model/text';
import { findOption } from '../options/table';
import { lineName, lineSpan, parse, type JobFileLine } from '../syntax/parse';

export function checkText(file: JobFile, report: FioReporter): void {
  const { root, sources, sections, sets } = file;
  for (const source of sources) checkSource(source, report);
  const lastJob = sections.findLastIndex(({ isGlobal }) => !isGlobal);
  for (const [index, section] of sections.entries()) {
    if (section.header)
      checkHeader(section, section.header, lastJob >= 0 && index > lastJob, report);
    else if (sections.length > 1) reportOutside(section, root, report);
  }
  if (sets.length > 0) return;
  const message = sections.some(({ header }) => header)
    ? 'The file has no job. Add a section whose name does not begin with global, such as [read].'
    : 'The file has no section, so fio cannot run it. That is fine for a file that another one includes.';
  report.add('no-run', spanInLine(root.path, 1, 1, 1), message);
}

function checkSource(source: SourceFile, report: FioReporter): void {
  const { path, text } = source;
  checkByteOrderMark(source, 'fio reads as an option', report);
  const loneReturn = text.search(/\r(?![\r\n]|$)/);
  if (loneReturn >= 0) {
    const line = splitLines(text.slice(0, loneReturn)).length;
    const message =
      'This line ends in a carriage return alone, which fio does not treat as a line break. Save the file with LF or CRLF.';
    report.add('encoding', spanInLine(path, line, 1, 2), message);
  }
  const hasUndecoded = text.includes(UNDECODED);
  for (const line of parse(source)) {
    const whole = line.text + (line.remark?.text ?? '');
    if (
      3 * (line.column + whole.length) > FIO_LIMITS.lineBytes &&
      line.column - 1 + Buffer.byteLength(whole) > FIO_LIMITS.lineBytes
    ) {
      const message = `This line is longer than fio's limit of ${grouped(FIO_LIMITS.lineBytes)} bytes. Shorten it.`;
      report.add('long-line', lineSpan(line), message);
    }
    if (hasUndecoded && line.kind !== 'comment' && line.text.includes(UNDECODED))
      reportUndecoded(lineSpan(line), report);
  }
}

function checkHeader(
  section: JobSection,
  header: JobFileLine,
  isAfterJobs: boolean,
  report: FioReporter,
): void {
  const { text } = header;
  const { name, isGlobal, lines } = section;
  const span = lineSpan(header);
  if (text === '[')
    report.add('bad-section', span, 'A section needs a name and a closing bracket, as in [read].');
  else if (Buffer.byteLength(text) > FIO_LIMITS.sectionName + 2) {
    report.add(
      'bad-section',
      span,
      `fio reads only ${FIO_LIMITS.sectionName} bytes of a section's name. Shorten it.`,
    );
  } else if (!text.endsWith(']')) {
    const end = text.indexOf(']') + 1;
    const fix =
      end > 0
        ? replacement(
            'Make the rest a comment',
            lineSpan(header, end),
            ` # ${text.slice(end).trim()}`,
          )
        : replacement('Add ]', span, `${text}]`);
    const message = `The line does not end in ], so fio calls this section '${shortened(name)}'.`;
    report.add('bad-section', span, message, { severity: 'warning', fix });
  } else if (!isGlobal && /^(global|gloabl|globl|gobal|golbal|glboal)s?$/i.test(name.trim())) {
    const message = `fio runs ${label({ section })} as a job, so other jobs do not inherit its options. The name of a global section must begin with global, in lower case.`;
    report.add('not-global', span, message, { write: '[global]' });
  } else if (isGlobal && isAfterJobs && lines.length > 0) {
    const what =
      name === 'global'
        ? 'A global section'
        : 'A name that begins with global makes a global section, which';
    report.add(
      'not-global',
      span,
      `${what} applies only to the jobs below it. There are none, so move it above the jobs.`,
    );
  } else if (name.includes('${')) {
    report.add(
      'misread-path',
      span,
      "fio does not replace variables in a section name. To use a variable in a job's name, set name=.",
      { severity: 'info' },
    );
  }
}

function reportOutside({ lastLine }: JobSection, root: SourceFile, report: FioReporter): void {
  const lines = parse(root).filter(({ kind, number }) => kind !== 'comment' && number <= lastLine);
  const first = lines[0]?.number ?? 1;
  for (const line of lines) {
    const isOption = line.kind === 'include' || findOption(lineName(line));
    const fix = isOption
      ? { title: 'Add [global] above', edits: [insertLineAbove(root, first, '[global]')] }
      : replacement('Make it a comment', lineSpan(line, 0, 0), '# ');
    const message = isOption
      ? 'An option must be inside a section. Add a section such as [global] above it.'
      : 'Only comments are allowed above the first section. Begin a comment with #.';
    report.add('outside-section', lineSpan(line), message, { fix });
  }
}
