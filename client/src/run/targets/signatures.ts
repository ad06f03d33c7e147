import type { InspectedDevice } from './target';

/** What a device holds, for the question before it is overwritten. */
export function contentText({ signatures, unclearContent }: InspectedDevice): string {
  if (signatures === undefined) return unclearContent ?? 'unknown data';
  if (signatures === '')
    return 'no known file system or partition table, but it may hold other data';
  return signatures.split('; ').map(signatureText).join(', ');
}

/** From a device's name and blkid's fields: `ext4 "home" on sdb1`. */
export function signatureText(signature: string): string {
  const field = (name: string): string | undefined =>
    new RegExp(` ${name}=((?:\\\\.|\\S)+)`).exec(signature)?.[1]?.replace(/\\(.)/g, '$1');
  const [label, table] = [field('LABEL'), field('PTTYPE')];
  const parts = [field('TYPE'), label && `"${label}"`, table && `a ${table} partition table`];
  return `${parts.filter(Boolean).join(' ')} on ${signature.split(' ')[0]}`;
}
