// The variables in a path that BenchLens has no value for. They come from the run's own environment.
import type { Problem } from '#common/record';
import { connectionTo } from '#common/targets';
import { shortened } from '#common/words';
import { refuseIfAny } from '../job';
import { targetTitle, type TargetAddress } from '../targets/target';
import { runScript } from '../targets/transport';
import type { PathUse } from './uses';

type Values = ReadonlyMap<string, string | undefined>;
type Path = Pick<PathUse, 'path' | 'parts' | 'span'>;

const TIMEOUT_MS = 30_000;

export function listVariables(paths: readonly Path[]): string[] {
  const names = paths.flatMap(({ parts = [] }) => parts.flatMap(({ variable }) => variable ?? []));
  return [...new Set(names)];
}

/** Each path with the values that the target's environment has. Throws if that lacks one. */
export async function expandPaths(
  paths: readonly Path[],
  address: TargetAddress,
): Promise<string[]> {
  const values = await readVariables(listVariables(paths), address);
  refuseIfAny(findUnsetVariables(paths, values, `the environment on ${targetTitle(address)}`));
  return paths.map(({ path, parts = [{ text: path }] }) =>
    parts.map(({ text, variable }) => (variable ? values.get(variable) : text)).join(''),
  );
}

/** An empty value counts as none, since `$disk/tmp` would then be a folder of the root. */
export function findUnsetVariables(
  paths: readonly Path[],
  values: Values,
  environment: string,
): Problem[] {
  return listVariables(paths)
    .filter((name) => !values.get(name))
    .map((name) => ({
      code: 'undefined-variable',
      message: `The variable '${shortened(name)}' is not set, either in BenchLens or in ${environment}. Set it under "variables" in benchlens.json.`,
      span: paths.find((path) => listVariables([path]).includes(name))?.span,
    }));
}

async function readVariables(names: readonly string[], address: TargetAddress): Promise<Values> {
  if (names.length === 0 || connectionTo(address).isLocal)
    return new Map(Object.entries(process.env));
  // A name is letters, digits and underscores. A value is sent as bytes, since it may have several lines.
  const lines = names.map(
    (name) => `printf 'bytes\\t%s\\n%s' "$(printf %s "\${${name}-}" | wc -c)" "\${${name}-}"`,
  );
  // sudo drops $TMPDIR, and would make $HOME and $USER those of root.
  const account = { ...address, settings: { ...address.settings, sudo: false as const } };
  const values: string[] = [];
  for await (const { bytes } of runScript(account, lines.join('\n'), { timeoutMs: TIMEOUT_MS })) {
    if (bytes) values.push(bytes.toString());
  }
  return new Map(names.map((name, index) => [name, values[index]]));
}
