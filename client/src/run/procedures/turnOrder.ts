// The order in which the sides of a comparison take their turns.
import { createHash } from 'node:crypto';
import { shuffle } from 'simple-statistics';

const LEAST_DEFAULT_ROUNDS = 6;

/** So that each side has each place in a round equally often. */
export function defaultRounds(sides: number): number {
  return sides * Math.ceil(LEAST_DEFAULT_ROUNDS / sides);
}

/**
 * Each round's sides, by their positions. The rounds are the rows of random Latin squares, so each
 * side has each place equally often, give or take one. They are shuffled, so no rhythm favours a side.
 */
export function orderTurns(sides: number, rounds: number, seed: number): number[][] {
  let draws = 0;
  const random = (): number =>
    createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const positions = Array.from({ length: sides }, (_, side) => side);
  const rows: number[][] = [];
  while (rows.length < rounds) {
    const first = shuffle(positions, random);
    rows.push(...positions.map((start) => [...first.slice(start), ...first.slice(0, start)]));
  }
  return shuffle(rows.slice(0, rounds), random);
}
