import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isUnreadable } from '#common/source';
import { disk } from '#common/files/disk';

export interface SshHost {
  readonly alias: string;
  readonly hostName: string | undefined;
}

/** The hosts that the user's SSH configuration names. What an alias means is left to ssh. */
export function readSshHosts(home: string = homedir()): SshHost[] {
  const folder = join(home, '.ssh');
  const hosts = new Map<string, string | undefined>();
  const seen = new Set<string>();
  const read = (path: string): void => {
    const file = disk.read(path);
    if (seen.has(path) || isUnreadable(file)) return;
    seen.add(path);
    let aliases: string[] = [];
    for (const line of file.text.split('\n')) {
      const [keyword = '', ...words] = wordsOf(line);
      if (/^(host|match)$/i.test(keyword)) {
        aliases = /^host$/i.test(keyword) ? words.filter((word) => !/[*?!]/.test(word)) : [];
      } else if (/^include$/i.test(keyword)) {
        const paths = words.map((word) =>
          resolve(
            folder,
            word.replace(/^~/, () => home),
          ),
        );
        paths.flatMap(matching).forEach(read);
      }
      const hostName = /^hostname$/i.test(keyword) ? words[0] : undefined;
      for (const alias of aliases) hosts.set(alias, hosts.get(alias) ?? hostName);
    }
  };
  read(join(folder, 'config'));
  return [...hosts].map(([alias, hostName]) => ({ alias, hostName }));
}

function wordsOf(line: string): string[] {
  const plain = line.replace(/(^|\s)#.*/, '').replace(/^(\s*\w+)\s*=/, '$1 ');
  return [...plain.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
}

function matching(pattern: string): string[] {
  if (!/[*?]/.test(pattern)) return [pattern];
  const escaped = basename(pattern).replace(/[^\w*?]/g, '\\$&');
  const name = new RegExp(`^${escaped.replaceAll('*', '.*').replaceAll('?', '.')}$`);
  return matching(dirname(pattern)).flatMap((folder) => {
    try {
      const names = readdirSync(folder).filter((entry) => name.test(entry));
      return names.toSorted().map((entry) => join(folder, entry));
    } catch {
      return [];
    }
  });
}
