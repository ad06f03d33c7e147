import { UNDECODED } from '#common/source';
import { spanInLine } from '#common/span';
import { VARIABLE_ADVICE } from '#common/variableAdvice';
import { shortened } from '#common/words';
import { reportUndecoded, replacement } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import { pdmDirectives } from '../model/pdm';
import type { Profile } from '../model/profile';
import { wholeLine } from '../syntax/line';
import { listInputs } from '../syntax/readText';
import { spanOf } from '../syntax/statements';
import { withoutRemarks } from '../syntax/tokens';

export function checkVariables({ text }: Profile, report: Reporter): void {
  for (const { name, span, value, isRequired } of text.variableUses) {
    if (value !== undefined) continue;
    if (name.startsWith('{')) {
      const write = `$${name.replace(/[{}]/g, '')}`;
      report.add(
        'undefined-variable',
        span,
        'Vdbench variables are written without braces, as in $name.',
        { write },
      );
      continue;
    }
    const effect = isRequired
      ? 'Vdbench would refuse the profile'
      : 'Vdbench would use its name as plain text';
    const message = `The variable '${shortened(name)}' has no value, so ${effect}. ${VARIABLE_ADVICE}`;
    report.add('undefined-variable', span, message);
  }
}

/** Bytes that are not UTF-8 are harmless only in comments and remarks, which Vdbench never reads. */
export function checkDecoded(profile: Profile, report: Reporter): void {
  if (!listInputs(profile.text, profile.environment).some((text) => text.includes(UNDECODED)))
    return;
  for (const statement of profile.statements) {
    const { text, items } = statement.syntax;
    const kept = withoutRemarks(text);
    for (const item of items) {
      if (kept.slice(item.start, item.end).includes(UNDECODED))
        reportUndecoded(spanOf(statement, item), report);
    }
  }
  for (const { line } of pdmDirectives(profile)) {
    if (line.text.includes(UNDECODED)) reportUndecoded(wholeLine(line), report);
  }
}

export function checkHasRun({ root, text, jobs, isIncomplete }: Profile, report: Reporter): void {
  if (jobs.length > 0 || isIncomplete) return;
  const end = text.ends.find(({ file }) => file === root.path);
  if (end && /^[ \t]*rd=(?!default)/m.test(root.text)) {
    report.add(
      'no-run',
      end,
      'Vdbench stops reading the file here, before its first rd. Remove this line, or move it to the end.',
      { severity: 'error' },
    );
    return;
  }
  const message = 'This file defines no rd, so it runs nothing unless another file includes it.';
  report.add('no-run', spanInLine(root.path, 1, 1, 1), message);
}

const PDM_WORDS = new Set([
  'client',
  'server',
  'keywords',
  'type',
  'clock_check',
  'system_check',
  'swat',
]);

export function checkPdm(profile: Profile, report: Reporter): void {
  const directives = pdmDirectives(profile);
  const has = (wanted: string): boolean => directives.some(({ word }) => word === wanted);
  const isComplete = has('type') && (has('client') || has('server'));
  const hasUnknown = directives.some(({ word }) => word !== 'output' && !PDM_WORDS.has(word));
  const first = directives.find(({ word }) => word !== 'output');
  for (const directive of directives) {
    const span = wholeLine(directive.line);
    const start = { ...span, endColumn: span.column + 1 };
    const fix = replacement('Make it a plain comment', start, '# ');
    const add = (message: string, severity?: 'error'): void =>
      report.add('pdm-directive', span, message, { severity, fix });
    if (directive.word === 'output') {
      add(
        'A *pdm output line is not a comment. Vdbench writes its reports to this folder, and first deletes the HTML files in it.',
      );
    } else if (!PDM_WORDS.has(directive.word)) {
      add(
        'A line that begins with *pdm is a directive, and Vdbench does not know this one. For a comment, begin the line with #.',
        'error',
      );
    } else if (directive === first && isComplete) {
      add('These *pdm lines are not comments. They make Vdbench execute a command.');
    } else if (directive === first && !hasUnknown) {
      add('*pdm directives need a type line, and a client or server line.', 'error');
    }
  }
}
