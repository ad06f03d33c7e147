import { plainNumber, suffixedNumber } from '#common/plan/vdbenchNumbers';
import type { Unit } from '../keyword';

const SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600 };

/** How Vdbench spells what a person meant by `30s`, `4kib` or `10_000`, if that is clear. */
export function respell(text: string, unit: Unit): string | undefined {
  if (text.length > 40) return undefined;
  const bare = text.replace(/[\s_'"‘’“”]/g, '').replace(/^=/, '');
  if ((plainNumber(bare) ?? suffixedNumber(bare, '')) !== undefined) return bare;
  if (unit === 'seconds') return respellTime(bare.toLowerCase());
  if (unit === 'bytes') return respellSize(bare.toLowerCase());
  return /^([\d.]+)(:1|ms|iops)$/i.exec(bare)?.[1];
}

function respellTime(text: string): string | undefined {
  const clock = /^(\d+):(\d\d):(\d\d)$/.exec(text);
  const spelled = clock
    ? `${clock[1]}h${clock[2]}m${clock[3]}s`
    : text.replace(/(s)ec(ond)?s?|(m)in(ute)?s?|(h)(ou)?rs?/g, '$1$3$5');
  if (!/^(\d+[hms])+$/.test(spelled)) return undefined;
  let seconds = 0;
  for (const [, amount, unit = 's'] of spelled.matchAll(/(\d+)([hms])/g)) {
    seconds += Number(amount) * (SECONDS[unit] ?? 1);
  }
  return seconds % 60 === 0 && /[hm]/.test(spelled) ? `${seconds / 60}m` : String(seconds);
}

function respellSize(text: string): string | undefined {
  if (/^0x[\da-f]+$/.test(text)) return String(Number(text));
  const match = /^([\d.]+)(?:([kmgt])ib?|b|bytes?)$/.exec(text);
  return match ? `${match[1]}${match[2] ?? ''}` : undefined;
}
