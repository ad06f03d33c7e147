import { memoize } from '#common/lists';
import { Secrets } from '#common/secrets';
import type { Span } from '#common/span';
import { isDirective } from './model/comments';
import type { JobFile } from './model/jobFile';
import { findVariableUses, lookUp } from './model/variables';
import { lineSpan } from './syntax/parse';

/** With those of the variables that the file could use, and does not yet. */
export const getSecrets = memoize(({ sources, environment }: JobFile): Secrets =>
  Secrets.find(
    sources.map(({ text }) => text),
    environment.variables,
  ),
);

export interface PlacedVariable {
  readonly name: string;
  readonly span: Span;
  /** Absent where some point has none for it. */
  readonly value: string | undefined;
}

/** In options and in directives. A swept one comes once for each point. */
export const listVariableUses = memoize((file: JobFile): PlacedVariable[] => {
  const directives = file.sections
    .flatMap(({ comments }) => comments)
    .filter(({ text }) => text.includes('${') && isDirective(text))
    .map((line) => ({
      line,
      uses: findVariableUses(line.text),
      variables: file.environment.variables,
    }));
  return [...file.assignments.filter(({ uses }) => uses.length > 0), ...directives].flatMap(
    ({ line, uses, variables }) =>
      uses.map(({ name, start, end }) => ({
        name,
        span: lineSpan(line, start, end),
        value: lookUp(variables, name),
      })),
  );
});

export function listSecretUses(file: JobFile): PlacedVariable[] {
  return listVariableUses(file).filter(({ name, value }) =>
    getSecrets(file).isSecretVariable(name, value),
  );
}
