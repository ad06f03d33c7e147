import type { Finding } from '#common/finding';
import { LEFT_OUT, type Secrets } from '#common/secrets';
import { splitLines } from '#common/source';
import type { Span } from '#common/span';

/** Where a parser may split a value. */
const SEPARATORS = /[\s,=()";-]+/;

/**
 * Findings whose messages quote no secret. On a line that has one, a message may also quote a part
 * of it, as the parser has split or lowered it. `uses` are the places of the secret variables.
 */
export function hideInFindings(
  findings: readonly Finding[],
  secrets: Secrets,
  sources: readonly { readonly path: string; readonly text: string }[],
  uses: readonly Span[] = [],
): readonly Finding[] {
  if (secrets.values.length === 0) return findings;
  const lines = new Map(sources.map(({ path, text }) => [path, splitLines(text)]));
  const hasSecret = new Map(uses.map(({ file, line }) => [`${line} ${file}`, true]));
  const isOnSecretLine = ({ file, line }: Span): boolean => {
    const text = lines.get(file)?.[line - 1] ?? '';
    const answer = hasSecret.get(`${line} ${file}`) ?? secrets.hide(text) !== text;
    hasSecret.set(`${line} ${file}`, answer);
    return answer;
  };
  const lowered = secrets.values.map((value) => value.toLowerCase());
  const parts = secrets.with([...secrets.values, ...lowered].flatMap((v) => v.split(SEPARATORS)));
  const hideParts = (text: string): string =>
    parts.hideValues(
      secrets.hideValues(text).replace(/(?<!\w)'([^']{1,512})'/g, (_, quoted: string) => {
        const isPart = lowered.some((value) => value.includes(quoted.toLowerCase()));
        return isPart ? LEFT_OUT : `'${secrets.hideInCommand(quoted)}'`;
      }),
    );
  return findings.map((finding) => {
    const hide = isOnSecretLine(finding.span)
      ? hideParts
      : (text: string): string => secrets.hideValues(text);
    const fixes = finding.fixes.map((fix) => ({ ...fix, title: hide(fix.title) }));
    // What follows `=` is quoted from the profile. The rest is the check's own wording.
    const message = hide(finding.message.replace(/\b\w+=\S.*/, (item) => secrets.hide(item)));
    return { ...finding, message, fixes };
  });
}
