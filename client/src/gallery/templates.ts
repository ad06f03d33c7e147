// The gallery. Each template is a file in `samples`, which also runs as it is.

const MIB = 1024 ** 2;
const GIB = 1024 ** 3;

export interface Template {
  readonly name: string;
  /** In `samples`, and the name of a new profile unless the user gives another. */
  readonly file: string;
  /** All the data that the sample makes. */
  readonly bytes: number;
  /** Below this its largest transfers or its threads have no room. */
  readonly leastBytes: number;
  readonly mostBytes: number;
  /** The keywords whose values grow with the size. */
  readonly scaled: readonly string[];
}

const USUAL = { leastBytes: 16 * MIB, mostBytes: 1024 ** 5, scaled: ['size'] } as const;
const IO_TEST = { scaled: ['length'] } as const;

/** In the order in which they are offered. */
export const TEMPLATES: readonly Template[] = [
  templateOf('first-run.vdb', 256 * MIB),
  templateOf('ssd-suite.vdb', 4 * GIB),
  templateOf('winsat.vdb', GIB),
  templateOf('oltp.vdb', 4 * GIB),
  templateOf('database.vdb', GIB),
  templateOf('queue-depth.vdb', GIB),
  templateOf('size-by-depth.vdb', 4 * GIB),
  templateOf('latency-curve.vdb', 4 * GIB),
  templateOf('steady-state.vdb', 4 * GIB, { scaled: ['size', 'maxdata'] }),
  templateOf('solver-scratch.vdb', 6 * GIB, { leastBytes: 24 * MIB }),
  templateOf('video-capture.vdb', 4 * GIB, { scaled: ['sizes'], leastBytes: 128 * MIB }),
  // Vdbench may run out of memory on more than ten million files.
  templateOf('small-files.vdb', 200 * MIB, {
    scaled: ['files'],
    leastBytes: MIB,
    mostBytes: 32 * GIB,
  }),
  templateOf('multi-host.vdb', 4 * GIB),
  templateOf('io-test-200mb.inp', 200 * MIB, IO_TEST),
  templateOf('io-test-10gb.inp', 10 * GIB, IO_TEST),
  templateOf('io-test-two-jobs.inp', 20 * GIB, IO_TEST),
];

/** A sample's first comment. */
export function summaryOf(sample: string): string {
  return /^[#!] (.*)/m.exec(sample)?.[1] ?? '';
}

function templateOf(file: string, bytes: number, own: Partial<Template> = {}): Template {
  return { name: file.replace(/\.\w+$/, ''), file, bytes, ...USUAL, ...own };
}
