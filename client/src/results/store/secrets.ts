// A record and an engine's files, without their secrets. A record's folder gets shared.
import { fingerprint } from '#common/plan';
import { hideInParameters, listCommandSettings } from '#common/plan/secrets';
import type { Point, RunRecord } from '#common/record';
import { LEFT_OUT, Secrets } from '#common/secrets';

/** Those that a record holds in clear, by itself or with the texts of its profile. */
export function findRecordedSecrets(record: RunRecord, profiles: readonly string[]): Secrets {
  const commands = new Set(
    record.points.flatMap(({ parameters }) => listCommandSettings(parameters)),
  );
  return Secrets.find([...profiles, ...commands], record.variables);
}

/** Whether a secret is hidden in a variable or a command, where `findRecordedSecrets` looks. */
export function hasHiddenSecrets({ variables, points }: RunRecord): boolean {
  const commands = points.flatMap(({ parameters }) => listCommandSettings(parameters));
  return [...Object.values(variables), ...commands].some((text) => text.includes(LEFT_OUT));
}

/** Only text that comes from a profile or an engine changes, and never a figure or a name. */
export function hideInRecord<T extends RunRecord>(record: T, secrets: Secrets): T {
  const hide = (text: string): string => secrets.hide(text);
  // A fingerprint that was made from a secret is a digest of it, also as the next point's base.
  const remade = new Map<string, string>();
  const hideInPoint = (point: Point): Point => {
    const hidden = hideInParameters(point.parameters, secrets);
    const base = hidden.base === undefined ? undefined : remade.get(hidden.base);
    const parameters = base === undefined ? hidden : { ...hidden, base };
    if (secrets.values.length > 0) remade.set(point.fingerprint, fingerprint(parameters));
    return {
      ...point,
      ...(point.title !== undefined && { title: hide(point.title) }),
      ...(point.validation && hideInPaths({ validation: point.validation }, secrets)),
      parameters,
      fingerprint: remade.get(point.fingerprint) ?? point.fingerprint,
      verdicts: point.verdicts.map((verdict) => ({
        ...verdict,
        message: secrets.hideValues(verdict.message),
      })),
    };
  };
  return {
    ...record,
    environment: { ...record.environment, ...hideInPaths(record.environment, secrets) },
    variables: secrets.hideVariables(record.variables),
    approximations: record.approximations.map(hide),
    warnings: record.warnings.map(hide),
    problems: record.problems.map((problem) => ({ ...problem, message: hide(problem.message) })),
    ...(record.keptFiles && hideInPaths({ keptFiles: record.keptFiles }, secrets)),
    points: record.points.map(hideInPoint),
  };
}

/** Every other byte stays as it is, whatever the encoding. A binary file keeps its length too. */
export function hideInFile(bytes: Buffer, secrets: Secrets): Buffer {
  const text = bytes.toString('latin1');
  if (!bytes.includes(0)) return Buffer.from(secrets.hide(text), 'latin1');
  const copy = Buffer.from(bytes);
  for (const [start, end] of secrets.findValues(text)) copy.fill('*', start, end);
  return copy;
}

/** For `hideInFile`, which reads each byte as one character. Adds the secrets that `files` show. */
export function findSecretsInFiles(files: Iterable<Buffer>, known: Secrets): Secrets {
  let secrets = known.with(known.values.map((value) => Buffer.from(value).toString('latin1')));
  for (const bytes of files) {
    if (!bytes.includes(0)) secrets = secrets.with(Secrets.find([bytes.toString('latin1')]).values);
  }
  return secrets;
}

/** The paths of the storage, on the target and on each host. */
function hideInPaths(value: object, secrets: Secrets): object {
  if (secrets.values.length === 0) return value;
  const hide = (entry: unknown): unknown => {
    if (typeof entry === 'string') return secrets.hideValues(entry);
    if (Array.isArray(entry)) return entry.map(hide);
    return typeof entry === 'object' && entry !== null ? hideInPaths(entry, secrets) : entry;
  };
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, hide(entry)]));
}
