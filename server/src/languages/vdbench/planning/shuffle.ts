/** The fixed order in which `sd=setsofN` deals out the sds: eight seeded swaps for each. */
export function shuffled<T>(entries: readonly T[]): T[] {
  const below = javaRandom(0n);
  const order = entries.map((_, index) => index);
  for (let swaps = 8 * order.length; swaps > 0; swaps--) {
    const a = below(order.length);
    const b = below(order.length);
    [order[a], order[b]] = [order[b] ?? b, order[a] ?? a];
  }
  return order.flatMap((index) => entries.slice(index, index + 1));
}

/** The generator that the Java platform specifies for `Random.nextInt(bound)`. */
function javaRandom(seed: bigint): (bound: number) => number {
  const multiplier = 0x5deece66dn;
  let state = seed ^ multiplier;
  const next31 = (): number => {
    state = BigInt.asUintN(48, state * multiplier + 11n);
    return Number(state >> 17n);
  };
  return (bound) => {
    if ((bound & (bound - 1)) === 0) return Math.floor((bound * next31()) / 2 ** 31);
    for (;;) {
      const bits = next31();
      if (bits - (bits % bound) + bound - 1 < 2 ** 31) return bits % bound;
    }
  };
}
