// The names of the months, as tools print them in the machine's locale.

const LOCALES = 'en de fr es it pt nl sv da nb pl cs hu tr ru'.split(' ');

/** A letter that the file's encoding lacked has become `?`, or cannot be decoded. */
export function parseMonth(name: string): number | undefined {
  const [digits] = /^\d+/.exec(name) ?? [];
  if (digits !== undefined) return Number(digits);
  const letters = name.toLowerCase().replace(/\.$/, '');
  const pattern = new RegExp(`^${letters.replace(/\P{L}/gu, '.')}`, 'u');
  for (const locale of LOCALES) {
    const format = new Intl.DateTimeFormat(locale, { month: 'short', timeZone: 'UTC' });
    const names = Array.from({ length: 12 }, (_, month) => format.format(Date.UTC(2000, month)));
    const months = names.flatMap((known, at) => (pattern.test(known.toLowerCase()) ? at + 1 : []));
    if (months.length === 1) return months[0];
  }
  return undefined;
}
