import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { LineType, parse, type Line } from 'ssh-config';
import { globSync } from 'tinyglobby';
import { isUnreadable } from '#common/source';
import { disk } from '#common/files/disk';

interface SshHost {
  readonly alias: string;
  readonly hostName: string | undefined;
}

/** The hosts that the user's SSH configuration names. What an alias means is left to ssh. */
export function readSshHosts(home: string = homedir()): SshHost[] {
  const hosts = new Map<string, string | undefined>();
  const visited = new Set<string>();
  const include = (pattern: string): void => {
    const cwd = pattern.startsWith('~/') ? home : join(home, '.ssh');
    const found = globSync(pattern.replace(/^~\//, ''), { cwd, expandDirectories: false });
    for (const path of found.toSorted().map((name) => resolve(cwd, name))) {
      if (visited.has(path)) continue;
      visited.add(path);
      visit(readLines(path), []);
    }
  };
  const visit = (lines: readonly Line[], aliases: readonly string[]): void => {
    for (const line of lines.filter((entry) => entry.type === LineType.DIRECTIVE)) {
      const keyword = line.param.toLowerCase();
      const words =
        typeof line.value === 'string' ? [line.value] : line.value.map(({ val }) => val);
      const named = keyword === 'host' ? words.filter((word) => !/[*?!]/.test(word)) : [];
      for (const alias of named) hosts.set(alias, hosts.get(alias));
      if (keyword === 'hostname')
        for (const alias of aliases) hosts.set(alias, hosts.get(alias) ?? words[0]);
      if (keyword === 'include') words.forEach(include);
      if ('config' in line) visit(line.config, named);
    }
  };
  include('config');
  return [...hosts].map(([alias, hostName]) => ({ alias, hostName }));
}

/** A file that cannot be read or parsed suggests no hosts. The user can still type one. */
function readLines(path: string): readonly Line[] {
  const file = disk.read(path);
  try {
    return isUnreadable(file) ? [] : parse(file.text);
  } catch {
    return [];
  }
}
