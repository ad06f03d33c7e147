// Which size each file has, and which files `totalsize` and `wss` leave in use. Vdbench draws both
// from Java's generator with the seed 0. The same draws here make the same tree.

const KIB = 1024;
const MIB = 1024 ** 2;

/** Fills `fullSizes` with the size of each file. */
export function drawSizes(sizes: readonly number[], fullSizes: Float64Array): void {
  const random = new JavaRandom();
  const [first = 0, share] = sizes;
  if (share === undefined) {
    fullSizes.fill(first);
    return;
  }
  const isAverage = sizes.length === 2 && share === 0;
  for (let file = 0; file < fullSizes.length; file++) {
    fullSizes[file] = isAverage ? aroundAverage(first, random) : fromMix(sizes, random);
  }
}

/** The files that are created: random ones, until they hold `totalsize` bytes. */
export function createdFiles(fullSizes: Float64Array, totalsize: number): Uint32Array {
  const all = new Uint32Array(fullSizes.length).map((_, file) => file);
  if (totalsize === 0) return all;
  const isDrawn = draw(all, fullSizes, totalsize);
  return all.filter((_, position) => isDrawn[position] === 1);
}

export function workingSet(files: Uint32Array, fullSizes: Float64Array, wss: number): Uint32Array {
  if (wss === 0) return files;
  const amount = Math.abs(wss);
  const bytes = amount <= 100 ? Math.floor((bytesOf(files, fullSizes) * amount) / 100) : amount;
  const isDrawn = draw(files, fullSizes, bytes);
  return files.filter((_, position) => (isDrawn[position] === 1) === wss > 0);
}

function bytesOf(files: Uint32Array, fullSizes: Float64Array): number {
  return files.reduce((sum, file) => sum + (fullSizes[file] ?? 0), 0);
}

/** Marks positions in `files`. Where these hold less than `bytes`, that is all of them. */
function draw(files: Uint32Array, fullSizes: Float64Array, bytes: number): Uint8Array {
  const isDrawn = new Uint8Array(files.length);
  if (bytes > bytesOf(files, fullSizes)) return isDrawn.fill(1);
  const random = new JavaRandom();
  for (let sum = 0; sum < bytes;) {
    const position = Math.floor(random.fraction() * files.length);
    if (isDrawn[position] === 0) sum += fullSizes[files[position] ?? 0] ?? 0;
    isDrawn[position] = 1;
  }
  return isDrawn;
}

function fromMix(pairs: readonly number[], random: JavaRandom): number {
  const percent = random.below(100);
  let sum = 0;
  for (let index = 0; index < pairs.length; index += 2) {
    sum = Math.trunc(sum + (pairs[index + 1] ?? 0));
    if (percent < sum) return pairs[index] ?? 0;
  }
  return pairs.at(-2) ?? 0;
}

/** From half of it to one and a half, in steps that grow with it. Vdbench rounds in 32-bit floats. */
function aroundAverage(average: number, random: JavaRandom): number {
  const size = Math.fround(random.below(average) + Math.floor(average / 2));
  const fineStep = average >= MIB ? 100 * KIB : average >= 100 * KIB ? 10 * KIB : KIB;
  const step = size >= 10 * MIB ? MIB : fineStep;
  return Math.round(Math.fround(size / step)) * step;
}

const HALF = 2 ** 24;

/** The 48-bit linear congruential generator that `java.util.Random` is specified to be. */
class JavaRandom {
  #high = 0x5de;
  #low = 0xece66d;

  below(bound: number): number {
    if (bound >= 2 ** 31 || bound < 1) return Math.floor(this.fraction() * bound);
    if ((bound & (bound - 1)) === 0) return Math.floor(this.#bits(31) / (2 ** 31 / bound));
    for (;;) {
      const bits = this.#bits(31);
      if (bits - (bits % bound) + bound <= 2 ** 31) return bits % bound;
    }
  }

  fraction(): number {
    return (this.#bits(26) * 2 ** 27 + this.#bits(27)) / 2 ** 53;
  }

  /** The state is kept in two halves, so that no product outgrows a number's 53 bits. */
  #bits(count: number): number {
    const low = this.#low * 0xece66d + 0xb;
    this.#high = (this.#high * 0xece66d + this.#low * 0x5de + Math.floor(low / HALF)) % HALF;
    this.#low = low % HALF;
    return Math.floor((this.#high * HALF + this.#low) / 2 ** (48 - count));
  }
}
