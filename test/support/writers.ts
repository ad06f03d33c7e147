import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { execa } from 'execa';

/** For each delay, two processes write at once and are killed. Gives the ids that they saw stored. */
export async function writeAndKill(folder, record, delaysMs) {
  const [writer, template] = [join(folder, 'writer.cjs'), join(folder, 'record.json')];
  const entryPoints = [join(import.meta.dirname, 'writer.ts')];
  await build({ entryPoints, outfile: writer, bundle: true, platform: 'node' });
  writeFileSync(template, JSON.stringify(record));
  const killedAfter = async (ms) => {
    const child = execa(process.execPath, [writer, folder, template, '1000'], { reject: false });
    await once(child.stdout, 'data');
    await sleep(ms);
    child.kill('SIGKILL');
    return (await child).stdout.split('\n');
  };
  const ids = [];
  for (const ms of delaysMs) ids.push(...(await Promise.all([ms, ms + 7].map(killedAfter))).flat());
  return ids;
}
