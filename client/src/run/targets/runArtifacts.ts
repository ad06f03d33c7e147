// Reads what the collect script says.
import { Group, type Frame } from './frames';
import type { RunArtifacts } from './target';

export function leftoversIn(frames: readonly Frame[]): RunArtifacts {
  const [head = new Group(), ...groups] = Group.split(frames, 'file', 'kept');
  const unmoved = [head, ...groups].flatMap((group) => group.all('unmoved'));
  const kept = groups
    .filter((group) => group.has('kept'))
    .map((group) => ({ path: group.text('kept') ?? '', stamp: group.text('stamp') ?? '' }));
  return {
    stamps: head.has('stamped') ? head.all('stamp') : undefined,
    changedAt: head.all('changed').map(Number),
    lastSignAt: head.number('lastSign'),
    fault: head.text('fault'),
    outputs: outputsIn(groups.filter((group) => group.has('file'))),
    kept: [...kept, ...unmoved.map((path) => ({ path, stamp: '' }))],
    needsFolder: unmoved.length > 0,
  };
}

/**
 * A record's `out` folder is flat, so `a/b` becomes `a-b`. Where that name is taken, also in another
 * case of its letters, as on Windows and macOS, it gets a number.
 */
function outputsIn(files: readonly Group[]): Map<string, Buffer> {
  const outputs = new Map<string, Buffer>();
  const taken = new Set<string>();
  for (const file of files) {
    const flat = (file.text('file') ?? '').replace(/[/\\]/g, '-');
    let name = flat;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${flat}~${number}`;
    taken.add(name.toLowerCase());
    outputs.set(name, file.frames[1]?.bytes ?? Buffer.alloc(0));
  }
  return outputs;
}
