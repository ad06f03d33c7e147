import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { counted } from '#common/words';
import { formatSettingsOf } from '#common/plan/tree';
import type { Job } from '#run/job';
import type { Engine, RunEvent } from '#run/engines/engine';
import { settingSpan } from '#run/engines/support';
import { launchOf } from '../index';
import { objectionsTo } from './unsupported';
import { treeWorkOf } from './translate';
import type { LogLine, TreeWork } from '#engine/filesystem/work';

/** The built-in engine for file system profiles. */
export const treeEngine: Omit<Engine, 'name' | 'availability'> = {
  findUnsupported: objectionsTo,

  prepare(setup) {
    const work = treeWorkOf(setup);
    // It is started just as the raw engine is, from files of the same names.
    const { command } = launchOf(setup, { files: [], runs: [] });
    const bundled = (name: string): string => readFileSync(join(__dirname, name), 'utf8');
    const files = {
      'engine.cjs': bundled('treeEngine.js'),
      'worker.cjs': bundled('treeWorker.js'),
      'work.json': JSON.stringify(work),
    };
    return { command, files, approximations: approximationsOf(work, setup.job) };
  },

  reader: ({ job }) => {
    let running = 0;
    return (text): RunEvent[] => {
      const line = parsed(text);
      if (line?.type === 'start') running = line.run;
      if (line?.type !== 'fault') return line ? [line] : [];
      const { code, message, section, name, key } = line;
      const span = settingSpan(job.plan, job.runs[running], section, name, key);
      return [{ type: 'problem', code, message, span }];
    };
  },
};

export function approximationsOf({ runs }: TreeWork, { plan }: Job): string[] {
  const { threads } = formatSettingsOf(plan);
  const notes = runs.flatMap(({ format, lanes }) => {
    const fewer = format && lanes.find((lane) => lane.threads < threads);
    return [
      fewer &&
        `A format uses ${counted(fewer.threads, 'thread')} for each fsd, and not ${threads}.`,
      lanes.some(({ operation }) => operation === 'close') &&
        'operation=close opens its files read-only, and Vdbench opens them for writing.',
    ];
  });
  return [...new Set(notes.filter((note) => typeof note === 'string'))];
}

function parsed(text: string): LogLine | undefined {
  try {
    return text.startsWith('{"type"') ? JSON.parse(text) : undefined;
  } catch {
    // The last line of a run that died may be cut off.
    return undefined;
  }
}
