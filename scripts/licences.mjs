import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of each package that has code in these builds of esbuild's. */
export function licencesOf(builds) {
  const bundled = builds
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  const folders = bundled.flatMap(
    ([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const entries = [...new Set([...new Set(folders)].map(entryFor))].toSorted();
  return ['BenchLens contains these packages.', ...entries].join(`\n\n${'='.repeat(80)}\n`);
}

function entryFor(folder) {
  const { name, version, license, author } = JSON.parse(
    readFileSync(join(folder, 'package.json'), 'utf8'),
  );
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n').trim());
  if (texts.length === 0 && !license)
    throw new Error(`${name} has no licence, so it cannot be bundled.`);
  const body =
    texts.join('\n\n') ||
    `Under the ${license} licence, by ${author?.name ?? author}. It has no licence file.`;
  return `${name} ${version}\n\n${body}\n`;
}
