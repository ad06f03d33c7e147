import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';

it("ends each command's help with an example that uses the command's own options", async () => {
  const own = bench();
  const { stdout: overview } = await own.start(['--help']);
  const listing = /^Commands:\n([^]*?)\n\n/m.exec(overview)[1];
  const names = [...listing.matchAll(/^ {2}(?!help)(\w+)/gm)].map(([, name]) => name);
  expect(names).toContain('run');
  for (const name of names) {
    const [options, examples] = (await own.start([name, '--help'])).stdout.split(/^Examples?:/m);
    const lines = examples.match(/^ {2}benchlens .*/gm) ?? [];
    expect([...new Set(lines.map((line) => line.trim().split(' ')[1]))]).toEqual([name]);
    for (const flag of lines.join(' ').match(/--[\w-]+/g) ?? [])
      expect(options).toContain(`  ${flag} `);
  }
});
