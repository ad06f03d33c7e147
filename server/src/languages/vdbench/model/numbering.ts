const FORMAT = /%(\d+\$|<)?([-+ 0,#(]*)(\d*)(\.\d+)?(.?)/gs;

/** Puts a copy's number into a name or path. Gives nothing for a format that Java refuses. */
export function numbered(text: string, number: number, section: 'sd' | 'fsd'): string | undefined {
  if (text.includes('%')) return formatted(text, number);
  if (section === 'sd' && text.includes('*')) return text.replaceAll('*', String(number));
  return text + String(number);
}

function formatted(mask: string, number: number): string | undefined {
  let result = '';
  let done = 0;
  let unnumbered = 0;
  for (const match of mask.matchAll(FORMAT)) {
    const [whole, argument, flags = '', width = '', precision, conversion = ''] = match;
    if (conversion !== '%' && argument === undefined && ++unnumbered > 1) return undefined;
    if (argument !== undefined && argument !== '<' && argument !== '1$') return undefined;
    const digits = converted(number, conversion);
    const needsWidth = /[-0]/.test(flags) && width === '';
    const isText = /[sS%]/.test(conversion);
    if (digits === undefined || needsWidth || Number(width) > 255) return undefined;
    if (isText ? /[^-]/.test(flags) : precision !== undefined) return undefined;
    const padded = flags.includes('-')
      ? digits.padEnd(Number(width))
      : digits.padStart(Number(width), flags.includes('0') ? '0' : ' ');
    result += mask.slice(done, match.index) + padded;
    done = match.index + whole.length;
  }
  return result + mask.slice(done);
}

function converted(number: number, conversion: string): string | undefined {
  switch (conversion) {
    case 'd':
    case 's':
    case 'S':
      return String(number);
    case 'x':
      return number.toString(16);
    case 'X':
      return number.toString(16).toUpperCase();
    case 'o':
      return number.toString(8);
    case 'c':
      return String.fromCharCode(number);
    case '%':
      return '%';
    default:
      return undefined;
  }
}
