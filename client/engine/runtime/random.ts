// Random numbers for the I/O loop, since `Math.random` allocates each of its own.

const drawn = new Float64Array(64);
const state = Int32Array.from({ length: 4 }, () => 1 | (Math.random() * 2 ** 32));
let left = 0;

/** From 0 up to just under 1, with 52 bits. */
export function random(): number {
  if (left === 0) drawMore();
  return drawn[--left] ?? 0;
}

function drawMore(): void {
  for (; left < drawn.length; left++) drawn[left] = (bits() * 2 ** 26 + bits()) / 2 ** 52;
}

/** 26 bits from the Small Fast Counting generator, sfc32. */
function bits(): number {
  const a = state[0] ?? 0;
  const b = state[1] ?? 0;
  const c = state[2] ?? 0;
  const count = state[3] ?? 0;
  const result = (a + b + count) | 0;
  state[0] = b ^ (b >>> 9);
  state[1] = c + (c << 3);
  state[2] = ((c << 21) | (c >>> 11)) + result;
  state[3] = count + 1;
  return result >>> 6;
}
