// What the numbers in `openflags=` mean. Vdbench hands them to the system's `open` as they are.

/** They change how data is moved, but neither what is opened nor where a write goes. */
const HARMLESS = /^O_(NOCTTY|NONBLOCK|DSYNC|SYNC|DIRECT|LARGEFILE|NOATIME|CLOEXEC)$/;

const COMMON_BITS = {
  O_WRONLY: 0x1,
  O_RDWR: 0x2,
  O_CREAT: 0x40,
  O_EXCL: 0x80,
  O_NOCTTY: 0x100,
  O_TRUNC: 0x200,
  O_APPEND: 0x400,
  O_NONBLOCK: 0x800,
  O_DSYNC: 0x1000,
  O_NOATIME: 0x4_0000,
  O_CLOEXEC: 0x8_0000,
  O_SYNC: 0x10_0000,
};

/** Linux's other bits, by the name that `uname -m` gives the processor. */
const BITS: readonly (readonly [RegExp, Readonly<Record<string, number>>])[] = [
  [
    /^(x86_64|i\d86|riscv|s390|loongarch)/,
    { O_DIRECT: 0x4000, O_LARGEFILE: 0x8000, O_DIRECTORY: 0x1_0000, O_NOFOLLOW: 0x2_0000 },
  ],
  [
    /^(aarch64|arm)/,
    { O_DIRECTORY: 0x4000, O_NOFOLLOW: 0x8000, O_DIRECT: 0x1_0000, O_LARGEFILE: 0x2_0000 },
  ],
  [/^ppc/, { O_DIRECTORY: 0x4000, O_NOFOLLOW: 0x8000, O_LARGEFILE: 0x1_0000, O_DIRECT: 0x2_0000 }],
];

/** Vdbench reads only hexadecimal numbers on Linux, but a decimal one is a number all the same. */
export function isNumericFlag(flag: string): boolean {
  return /^(0x|[-\d.])/i.test(flag);
}

/** Whether it has the bit that empties a file on Linux, Solaris and AIX. */
export function truncates(flag: string): boolean {
  return /^0x[\da-f]{1,8}$/i.test(flag) && (Number(flag) & COMMON_BITS.O_TRUNC) !== 0;
}

/** The names of a number's bits that are not harmless, or nothing if any bit is unknown there. */
export function findUnsafeBits(flag: string, processor: string): string[] | undefined {
  const [, bits] = BITS.find(([pattern]) => pattern.test(processor)) ?? [];
  if (!bits || !/^0x[\da-f]{1,8}$/i.test(flag)) return undefined;
  const set = Object.entries({ ...COMMON_BITS, ...bits }).filter(
    ([, bit]) => (Number(flag) & bit) !== 0,
  );
  if (set.reduce((sum, [, bit]) => sum + bit, 0) !== Number(flag)) return undefined;
  return set.map(([name]) => name).filter((name) => !HARMLESS.test(name));
}
