/** One `key<TAB>value` line of a script's output. With the key `bytes`, so many raw bytes follow. */
export interface Frame {
  readonly key: string;
  readonly value: string;
  readonly bytes?: Buffer;
  /** When a line arrived, in milliseconds since 1970. */
  readonly receivedAt?: number;
}

/** The first line of each script's output. What a login shell prints before it is skipped. */
export const START_MARKER = 'benchlens-says';

export async function* parseFrames(
  chunks: AsyncIterable<Uint8Array>,
  onChunk: () => void,
): AsyncGenerator<Frame> {
  let pending: Buffer[] = [];
  let length = 0;
  let byteCount: number | undefined;
  let hasStarted = false;
  for await (const chunk of chunks) {
    onChunk();
    pending.push(Buffer.from(chunk));
    length += chunk.length;
    if (byteCount !== undefined && length < byteCount) continue;

    let rest = Buffer.concat(pending);
    for (;;) {
      const end = byteCount ?? rest.indexOf('\n');
      if (end < 0 || end > rest.length) break;
      const piece = rest.subarray(0, end);
      if (byteCount !== undefined) {
        rest = rest.subarray(end);
        byteCount = undefined;
        yield { key: 'bytes', value: '', bytes: piece };
        continue;
      }
      rest = rest.subarray(end + 1);
      const [key = '', ...value] = piece.toString().split('\t');
      if (!hasStarted) hasStarted = key.endsWith(START_MARKER);
      else if (key === 'bytes') byteCount = Number(value[0]);
      else yield { key, value: value.join('\t'), receivedAt: Date.now() };
    }
    pending = [rest];
    length = rest.length;
  }
}

/** The frames about one thing, such as a path: from one opening key up to the next. */
export class FrameGroup {
  readonly frames: Frame[] = [];

  static split(frames: readonly Frame[], ...openers: string[]): FrameGroup[] {
    const groups = [new FrameGroup()];
    for (const frame of frames) {
      if (openers.includes(frame.key)) groups.push(new FrameGroup());
      groups.at(-1)?.frames.push(frame);
    }
    return groups;
  }

  has(key: string): boolean {
    return this.frames.some((frame) => frame.key === key);
  }

  all(key: string): string[] {
    return this.frames.filter((frame) => frame.key === key).map(({ value }) => value);
  }

  /** An empty value counts as none. */
  text(key: string): string | undefined {
    return this.all(key)[0] || undefined;
  }

  number(key: string): number | undefined {
    const number = Number(this.text(key));
    return Number.isFinite(number) ? number : undefined;
  }
}
