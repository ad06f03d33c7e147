// Finds what identifies a machine or a disk by its form alone. Every pattern is bounded.
import { isIP } from 'node:net';

export interface Identifier {
  /** The word of its mask. */
  readonly kind: 'host' | 'mac' | 'id' | 'serial';
  readonly start: number;
  readonly end: number;
}

const HEX = String.raw`[\da-f]`;
const UUID = `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`;

/** Of two that begin at one place, the earlier counts. */
const FORMS: readonly (readonly [Identifier['kind'], string])[] = [
  ['id', String.raw`(?<![a-z])[in]qn\.\d{4}-\d\d\.[\w.:-]{0,222}\w`],
  ['id', String.raw`(?<![a-z])(?:naa|eui|nguid|wwn|wwpn|wwnn)[.-](?:0x)?${HEX}{16,32}`],
  ['id', String.raw`(?<![\w:])(?:${HEX}{2}:){7}${HEX}{2}(?!\w|:\w)`],
  // A WWN begins with its format's number, and SCSI's own identifier with a 3 before that.
  [
    'id',
    String.raw`(?<![a-z\d.])(?:0x|3)?(?:6${HEX}{31}|[125](?=\d{0,14}[a-f])${HEX}{15})(?![a-z\d])`,
  ],
  ['id', String.raw`(?<![a-z\d.])(?:0x|3)[125]${HEX}{15}(?![a-z\d])`],
  ['id', String.raw`(?<=\bww[pn]?(?:n|id)[ :=]{1,3})${HEX}{16,33}`],
  ['id', String.raw`(?<![a-z\d])${UUID}`],
  ['serial', String.raw`(?<=/by-id/)[\w.:+-]{0,254}\w`],
  [
    'serial',
    String.raw`(?<=\b(?:serial(?:[ _-]?(?:number|no\.?))?|s/n|sn)[ :=#"]{1,4})(?=[\w-]{0,63}\d)\w[\w-]{3,63}`,
  ],
  ['mac', String.raw`(?<![a-z\d])(?:(?:${HEX}{2}:){5}|(?:${HEX}{2}-){5})${HEX}{2}(?![a-z\d])`],
  ['mac', String.raw`(?<![\w.])(?:${HEX}{4}\.){2}${HEX}{4}(?!\w|\.\w)`],
];

const PATTERNS = FORMS.map(([kind, form]) => [kind, new RegExp(form, 'gi')] as const);

const IPV4 = /(?<!\d|\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\d|\.\d)/g;
const IPV6 = /(?<![a-z\d])[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?(?![a-z\d])/gi;
const DOTTED = /(?<![\p{L}\p{N}-])(?:[\p{L}\p{N}][\p{L}\p{N}-]{0,62}\.){1,16}[\p{L}\p{N}]{1,63}/gu;

/** What comes before a version of four numbers. */
const VERSION_LEAD = /\b(?:v|(?:firmware|fw|version|ver|rev|release|driver|bios)[ :=.]{1,3})$/i;

/** The endings of public and private domains. Any other two letters are a country's. */
const DOMAIN_ENDING =
  /^(?:com|org|net|edu|gov|mil|int|info|biz|cloud|tech|app|xyz|arpa|example|invalid|local|localdomain|lan|corp|home|internal|intra|intranet|private|lab|[a-z]{2})$/;

/** These end the name of a file far more often than that of a domain. */
const FILE_ENDING =
  /^(?:vdb|vdbench|bin|dat|data|img|raw|iso|txt|log|out|err|inp|molpro|wfu|xml|json|html?|csv|cfg|conf|ini|ya?ml|fio|tmp|bak|old|tar|tgz|zip|jar|java|exe|bat|cmd|dll|file|dir|disk|vmdk|vhdx?|cube|molden|xyz|pdf|png|sh|py|pl|rb|js|ts|md|gz|xz|db|so|ko|rc|rs|ps|in|fs|ms|el|fc)$/;

/** In the order of the text, and without overlap. */
export function findIdentifiers(text: string): Identifier[] {
  const find = (
    kind: Identifier['kind'],
    pattern: RegExp,
    lengthIn: (found: string, before: string) => number = ({ length }) => length,
  ): Identifier[] =>
    Array.from(text.matchAll(pattern), ({ 0: found, index: start }) => ({
      kind,
      start,
      end: start + lengthIn(found, text.slice(Math.max(0, start - 16), start)),
    }));
  const all = [
    ...PATTERNS.flatMap(([kind, pattern]) => find(kind, pattern)),
    ...find('host', IPV6, measureIpv6),
    ...find('host', DOTTED, measureDomain),
    ...find('host', IPV4, (found, before) => (isIpv4(found, before) ? found.length : 0)),
  ];
  const apart: Identifier[] = [];
  for (const found of all.toSorted((a, b) => a.start - b.start)) {
    if (found.end > found.start && found.start >= (apart.at(-1)?.end ?? 0)) apart.push(found);
  }
  return apart;
}

/** "firmware 2.1.0.4" is a version. In a range that networks use, it is taken for an address. */
function isIpv4(found: string, before: string): boolean {
  const isVersion = VERSION_LEAD.test(before) && !/^(?:10|\d{3})\./.test(found);
  return !isVersion && found.split('.').every((part) => Number(part) < 256);
}

/** A colon after the address belongs to the sentence. */
function measureIpv6(found: string): number {
  const address = [found, found.replace(/:$/, '')].find((candidate) => isIP(candidate));
  return address !== undefined && /\d/.test(address) ? address.length : 0;
}

/** The length of the domain name that a dotted word begins with, as in `nas.example.com.log`. */
function measureDomain(found: string, before: string): number {
  const labels = found.split('.');
  const isFilePlace = /(?:(?<![/\\])[/\\]|\b(?:lun|anchor|include)="?)$/.test(before);
  for (let count = labels.length; count > 1; count--) {
    const last = labels[count - 1] ?? '';
    const ending = last.toLowerCase();
    if (!/^(?:[a-z]{2,}|[A-Z]{2,})$/.test(last)) continue;
    const isWhole = count === labels.length;
    const isKnown = DOMAIN_ENDING.test(ending) && (count > 2 || isWhole || ending.length > 2);
    // A country's ending counts over a file's where the name has three parts.
    const isFile = FILE_ENDING.test(ending) && (count === 2 || !/^(?:pl|in|rs)$/.test(ending));
    const isVersion = /^v?\d+\.\d/.test(found) && !isKnown;
    const isLong = isWhole && count > 2 && !isFilePlace;
    const isShortFile = isFilePlace && count === 2 && ending.length === 2;
    if ((isKnown || isLong) && !isFile && !isVersion && !isShortFile)
      return labels.slice(0, count).join('.').length;
  }
  return 0;
}
