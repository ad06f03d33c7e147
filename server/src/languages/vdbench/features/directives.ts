// Hover, code actions and the context of completion for the directives above an rd.
import type { Fix } from '#common/finding';
import type { Position, Span } from '#common/span';
import type { Hover } from '#server/languages/shared/adapter';
import type { DirectiveTarget } from '#server/languages/shared/directives/combine';
import { hoverDirective, listDirectiveActions } from '#server/languages/shared/directives/features';
import { SILENT } from '#server/languages/shared/directives/findings';
import { firstItem, itemSpan, lastItem } from '../model/definition';
import { describeSubject, readDirectives, toPhrase } from '../model/directives';
import type { Profile } from '../model/profile';
import { isNear, locateCursor } from './cursor';

export function getDirectiveHover({ text }: Profile, at: Position): Hover | undefined {
  const line = text.directiveBlocks
    .flatMap(({ comments }) => comments)
    .find(({ file, number }) => file === at.file && number === at.line);
  return line && hoverDirective(toPhrase(line), at);
}

export function findSubjectBelow(profile: Profile, at: Position): DirectiveTarget | undefined {
  const { next } = locateCursor(profile, at);
  const job = profile.jobs.find(({ rd }) => rd === next);
  return job && describeSubject(job, profile);
}

/** Adds a directive to the rd that begins or ends in the first of some lines. */
export function getRewrites(profile: Profile, { file, line }: Span): Fix[] {
  const job = profile.jobs.find(({ rd }) =>
    [firstItem(rd), lastItem(rd)].some(
      (item) => item.statement.lines[0].file === file && isNear(item, line, line),
    ),
  );
  const source = profile.text.sources.find(({ path }) => path === file);
  const head = job && itemSpan(firstItem(job.rd));
  if (!job?.isValid || !source || head?.file !== file) return [];
  const given = readDirectives(profile, SILENT).find(({ rd }) => rd === job.rd.name);
  const subject = describeSubject(job, profile, {
    next: profile.jobs[profile.jobs.indexOf(job) + 1],
  });
  return listDirectiveActions(subject, given, { source, line: head.line, sign: '#' });
}
