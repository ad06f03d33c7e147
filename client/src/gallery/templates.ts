// The gallery. Each template is a file in `samples`, which also runs as it is.
import { shortened, suffixedSize } from '#common/words';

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
  /** It has one file, which may be a device instead. */
  readonly takesDevice: boolean;
  /** What only its language cannot have in a path. */
  readonly unspellable?: RegExp;
}

const USUAL = {
  leastBytes: 16 * MIB,
  mostBytes: 1024 ** 5,
  scaled: ['size'],
  takesDevice: false,
} as const;
const ONE_SD = { takesDevice: true } as const;
const JOB_FILE = { takesDevice: true, unspellable: /[;\\]/ } as const;
const IO_TEST = { scaled: ['length'] } as const;

/** In the order in which they are offered. */
export const TEMPLATES: readonly Template[] = [
  defineTemplate('first-run.vdb', 256 * MIB, ONE_SD),
  defineTemplate('ssd-suite.vdb', 4 * GIB, ONE_SD),
  defineTemplate('winsat.vdb', GIB, ONE_SD),
  defineTemplate('oltp.vdb', 4 * GIB, ONE_SD),
  defineTemplate('database.vdb', GIB),
  defineTemplate('queue-depth.vdb', GIB, ONE_SD),
  defineTemplate('size-by-depth.vdb', 4 * GIB, ONE_SD),
  defineTemplate('latency-curve.vdb', 4 * GIB, ONE_SD),
  defineTemplate('latency-limit.vdb', 4 * GIB, ONE_SD),
  defineTemplate('steady-state.vdb', 4 * GIB, ONE_SD),
  defineTemplate('pts-iops.vdb', 4 * GIB, ONE_SD),
  defineTemplate('pts-throughput.vdb', 4 * GIB, ONE_SD),
  defineTemplate('pts-latency.vdb', 4 * GIB, ONE_SD),
  defineTemplate('solver-scratch.vdb', 6 * GIB, { leastBytes: 24 * MIB }),
  defineTemplate('video-capture.vdb', 4 * GIB, { scaled: ['sizes'], leastBytes: 128 * MIB }),
  // Vdbench may run out of memory on more than ten million files.
  defineTemplate('small-files.vdb', 200 * MIB, {
    scaled: ['files'],
    leastBytes: MIB,
    mostBytes: 32 * GIB,
  }),
  defineTemplate('multi-host.vdb', 4 * GIB),
  defineTemplate('fio-first-run.fio', 256 * MIB, JOB_FILE),
  defineTemplate('fio-ssd-suite.fio', 4 * GIB, JOB_FILE),
  defineTemplate('fio-size-by-depth.fio', 4 * GIB, JOB_FILE),
  defineTemplate('fio-database.fio', 4 * GIB, { ...JOB_FILE, takesDevice: false }),
  defineTemplate('fio-verify.fio', GIB, JOB_FILE),
  defineTemplate('io-test-200mb.inp', 200 * MIB, IO_TEST),
  defineTemplate('io-test-10gb.inp', 10 * GIB, IO_TEST),
  defineTemplate('io-test-two-jobs.inp', 20 * GIB, IO_TEST),
];

/** What is left out stays as the sample has it. */
export interface TemplateOptions {
  readonly place?: string | undefined;
  readonly size?: string | undefined;
}

/** A sample's first comment. */
export function readSummaryComment(sample: string): string {
  return /^[#!] (.*)/m.exec(sample)?.[1] ?? '';
}

export function defineTemplate(file: string, bytes: number, own: Partial<Template> = {}): Template {
  return { name: file.replace(/\.\w+$/, ''), file, bytes, ...USUAL, ...own };
}

export function validateAnswers(
  { place, size }: TemplateOptions,
  template: Template,
): string | undefined {
  return (
    (place === undefined ? undefined : validatePlace(place, template)) ??
    (size === undefined ? undefined : validateSize(size, template))
  );
}

/** The sample with its data in the user's place, and no larger than the user's size. */
export function fillTemplate(template: Template, sample: string, answers: TemplateOptions): string {
  const problem = validateAnswers(answers, template);
  if (problem !== undefined) throw new Error(problem);
  const { place = '', size } = answers;
  const bytes = size === undefined ? undefined : parseSize(size);
  // The size goes first, since a place may hold anything that looks like a keyword.
  const sized = bytes === undefined ? sample : applySize(sample, template, bytes);
  if (isDevice(place)) return applyDevice(sized, place, bytes === undefined);
  return place === '' || place === '.' ? sized : applyPlace(sized, place);
}

function applySize(sample: string, template: Template, bytes: number): string {
  const items = new RegExp(`(?<=^(?:[^#\\n].*[, ])?(?:${template.scaled.join('|')})=)\\w+`, 'gm');
  return sample.replace(items, (value) => {
    const own = parseSize(value);
    const scaled = ((own ?? Number(value)) / template.bytes) * bytes;
    if (own === undefined) return String(Math.floor(scaled));
    return suffixedSize(Math.floor(scaled / MIB) * MIB);
  });
}

function applyDevice(sample: string, device: string, isWhole: boolean): string {
  const note = 'Writing to it destroys its data, so BenchLens asks you first.';
  const sized = isWhole ? sample.replace(/(?<=^sd=.*),size=\w+|^size=\w+\n/m, '') : sample;
  return sized.replace(/^(?:sd|filename)=.*/m, (line) =>
    line.startsWith('sd=')
      ? `# The lun is a device. ${note}\n${line.replace(/(?<=,lun=)[\w.-]+/, () => quoted(device))}`
      : `# This is a device. ${note}\nfilename=${escapeColons(device)}`,
  );
}

/** By its name alone, since it may be on another machine. */
export function isDevice(place: string): boolean {
  return /^(\/+dev(?!\/+shm(\/|$))(\/|$)|\\\\[.?]\\)/.test(place);
}

function applyPlace(sample: string, place: string): string {
  // A quote does not protect the character after it, and a first parenthesis would open a list.
  const folder = /^[ ,=('‘“-]/.test(place) ? `./${place}` : place;
  const separator = /^([a-z]:|\\\\)/i.test(folder) && !folder.includes('/') ? '\\' : '/';
  const prefix = folder.endsWith(separator) ? folder : folder + separator;
  return sample.replace(/(?<=,(?:lun|anchor)=)[\w.-]+|^!io_test .*|^filename=/gm, (found) => {
    if (found === 'filename=') return found + escapeColons(prefix);
    return found.startsWith('!') ? `${found}, scratch="${folder}"` : quoted(prefix + found);
  });
}

/** A job file has no quotes, and a colon there separates two paths. */
function escapeColons(path: string): string {
  return path.replaceAll(':', '\\:');
}

function quoted(path: string): string {
  return /^[\w./\\:-]+$/.test(path) ? path : `"${path}"`;
}

const SIZE = /^(\d+(?:\.\d+)?) ?([kmgt])(?:i?b)?$/i;
const LONGEST_PLACE = 1000;

/** The languages give these a meaning even between quotes, or they cannot be seen. */
const UNSPELLABLE = /["[^{}$!#，\p{C}]|[^\P{Z} ]/u;

/** With Vdbench's suffixes, which count in powers of 1024 however they are spelled. */
export function parseSize(size: string): number | undefined {
  const [, amount, suffix = ''] = SIZE.exec(size.trim()) ?? [];
  const power = 1 + 'kmgt'.indexOf(suffix.toLowerCase());
  return amount === undefined ? undefined : Number(amount) * 1024 ** power;
}

export function validateSize(
  size: string,
  { name, leastBytes, mostBytes }: Template,
): string | undefined {
  const bytes = parseSize(size);
  if (bytes === undefined) {
    const cause = size.trim() ? `'${shortened(size)}' is not a valid size.` : 'A size is required.';
    return `${cause} Give a number with k, m, g or t, such as 512m or 1.5g.`;
  }
  if (bytes >= leastBytes && bytes <= mostBytes) return undefined;
  return `The template ${name} needs a size from ${suffixedSize(leastBytes)} to ${suffixedSize(mostBytes)}.`;
}

/** A place is a folder on the target, where the profile makes its scratch files, or a device. */
export function validatePlace(place: string, template: Template): string | undefined {
  const { name, takesDevice, unspellable } = template;
  const [odd] = UNSPELLABLE.exec(place) ?? unspellable?.exec(place) ?? [];
  if (odd !== undefined) {
    const code = `U+${odd.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
    const shown = /[\p{C}\p{Z}]/u.test(odd) ? `the character ${code}` : odd;
    return `A path in a profile cannot contain ${shown}. Choose another folder, or use a symbolic link to this one.`;
  }
  if (/[()]/.test(place.replace(/\([^()]*\)/g, ''))) {
    return 'A path in a profile cannot contain unmatched or nested parentheses. Choose another folder, or use a symbolic link to this one.';
  }
  if (isDevice(place) && !takesDevice) {
    return `The template ${name} needs several files, so it cannot use a device. Give a folder on a file system.`;
  }
  if (isDevice(place) && /^\/+dev$|[/\\]$/.test(place)) {
    return 'Give the whole name of the device, such as /dev/nvme1n1.';
  }
  if (place.startsWith('~'))
    return 'A profile does not expand ~. Give the full path of the folder.';
  if (place.length > LONGEST_PLACE)
    return `The path is too long. Use at most ${LONGEST_PLACE} characters.`;
  return undefined;
}
