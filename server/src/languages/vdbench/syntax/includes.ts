import { dirname, resolve } from 'node:path';
import { isUnreadable, UNDECODED, type Files } from '#common/source';
import { startOf } from '#common/span';
import { shortened } from '#common/words';
import type { Include } from '#server/languages/shared/analysis';
import { reportUndecoded, replacement } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import { LONGEST_PATH } from '../limits';
import { LATEST, type Version } from '#common/configuration/vdbenchVersions';
import { partOfLine, type Line } from './line';
import { trimmedLength } from '#common/plan/vdbenchText';

/** Finds an included file as Vdbench does when it is started in the profile's folder. */
export function findInclude(
  line: Line,
  profilePath: string,
  { files, version }: { readonly files: Files; readonly version: Version },
  report: Reporter,
): Include {
  const start = line.text.indexOf('=') + 1;
  const end = Math.max(start, trimmedLength(line.text));
  const name = line.text.slice(start, end);
  const span = partOfLine(line, name === '' ? start - 'include='.length : start, end);
  const failed = { span, file: undefined };
  // A variable without a value has its own finding.
  if (/^[$!]/.test(name)) return failed;
  if (name.includes(UNDECODED)) {
    reportUndecoded(span, report);
    return failed;
  }
  if (name.length > LONGEST_PATH) {
    report.add('bad-include', span, 'This is too long for a path.');
    return failed;
  }
  if (name === '' || /=./.test(name)) {
    report.add('bad-include', span, "include= takes one path, which cannot hold an '='.");
    return failed;
  }

  const folder = dirname(profilePath);
  const beside = resolve(folder, name);
  const looksAbove = version === LATEST && !/[\\/]/.test(name);
  const tried = looksAbove ? [resolve(folder, '..', name), beside] : [beside];
  const path = tried.find((candidate) => files.exists(candidate)) ?? beside;
  const file = files.read(path);
  if (isUnreadable(file)) {
    const bare = name
      .replace(/\s[#*/].*$/, '')
      .trimEnd()
      .replace(/^"(.*)"$/, '$1');
    const advice = ' The whole rest of the line is the path, with any quotes or comment.';
    const message = `The file '${shortened(name)}' ${file.reason}.${bare === name ? '' : advice}`;
    const isFixable = bare !== name && !line.origin;
    const fix = isFixable ? replacement(`Write include=${bare}`, span, bare) : undefined;
    report.add('bad-include', span, message, { fix });
    return { span, tried, file: undefined };
  }
  if (path !== beside && files.exists(beside)) {
    const message = `Vdbench reads '${name}' from the parent folder, not the one beside this file.`;
    const fix = replacement(`Write include=./${name}`, startOf(span), './');
    report.add('shadowed-include', span, message, { fix });
  }
  return { span, tried, file };
}
