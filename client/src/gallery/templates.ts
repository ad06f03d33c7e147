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
  defineTemplate('first-run.vdb', 256 * MIB),
  defineTemplate('ssd-suite.vdb', 4 * GIB),
  defineTemplate('winsat.vdb', GIB),
  defineTemplate('oltp.vdb', 4 * GIB),
  defineTemplate('database.vdb', GIB),
  defineTemplate('queue-depth.vdb', GIB),
  defineTemplate('size-by-depth.vdb', 4 * GIB),
  defineTemplate('latency-curve.vdb', 4 * GIB),
  defineTemplate('steady-state.vdb', 4 * GIB, { scaled: ['size', 'maxdata'] }),
  defineTemplate('solver-scratch.vdb', 6 * GIB, { leastBytes: 24 * MIB }),
  defineTemplate('video-capture.vdb', 4 * GIB, { scaled: ['sizes'], leastBytes: 128 * MIB }),
  // Vdbench may run out of memory on more than ten million files.
  defineTemplate('small-files.vdb', 200 * MIB, {
    scaled: ['files'],
    leastBytes: MIB,
    mostBytes: 32 * GIB,
  }),
  defineTemplate('multi-host.vdb', 4 * GIB),
  defineTemplate('io-test-200mb.inp', 200 * MIB, IO_TEST),
  defineTemplate('io-test-10gb.inp', 10 * GIB, IO_TEST),
  defineTemplate('io-test-two-jobs.inp', 20 * GIB, IO_TEST),
];

/** A sample's first comment. */
export function readSummaryComment(sample: string): string {
  return /^[#!] (.*)/m.exec(sample)?.[1] ?? '';
}

function defineTemplate(file: string, bytes: number, own: Partial<Template> = {}): Template {
  return { name: file.replace(/\.\w+$/, ''), file, bytes, ...USUAL, ...own };
}
