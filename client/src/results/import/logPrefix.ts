// Finds what a logger or a CI system has put before each line of a text.

const SAMPLE_LINES = 200;
const LEAST_LINES = 3;
const LEAST_SHARE = 0.8;
const MOST_WORDS = 10;

const CLOCK = String.raw`\d\d:\d\d:\d\d`;
const FRACTION = String.raw`(?:[.,]\d+)?`;

/** How a prefix can begin. No supported tool begins its own lines like this. */
const OPENINGS = [
  // A date and a time, as in ISO 8601 or in a locale's order.
  String.raw`\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[T_ ]${CLOCK}${FRACTION}(?:Z|[+-]\d\d:?\d\d)?(?=[\s:|]|$):?`,
  // syslog, with the month in any language.
  String.raw`\p{L}\S{1,9} {1,2}\d\d? ${CLOCK}${FRACTION}`,
  // Kubernetes and other users of glog.
  String.raw`[IWEF]\d{4} ${CLOCK}${FRACTION} +\d+ \S+\]`,
  // Vdbench's own times have milliseconds, and Nastran's are followed by the elapsed time.
  String.raw`${CLOCK}(?=\s|$)(?! +\d+:\d\d\s)`,
  String.raw`\[[^\]]{1,100}\]:?`,
  // Docker Compose, and a host's name from pdsh or clush.
  String.raw`[\w.-]{1,80} +\|`,
  String.raw`[a-z][\w.-]{0,80}\d[\w.-]{0,80}:(?= |$)`,
  String.raw`(?:DEBUG|INFO|WARN|WARNING|ERROR)\b:?`,
].map((opening) => new RegExp(`^(?:${opening})`, 'u'));

const WORD = /^( *)([^\s:]*:|[^\s:]+)/;
/** A figure, a quotation or a row's mark is the tool's own. */
const CONTENT = /^(?:[\d.,]+:?$|["<>*])/;

/** Absent where the lines have none. It takes a word after the opening if most lines have it. */
export function findLogPrefix(head: string): RegExp | undefined {
  const lines = head.split(/\r\n?|\n/, SAMPLE_LINES).filter((line) => line.trim() !== '');
  const least = Math.max(LEAST_LINES, LEAST_SHARE * lines.length);
  const opening = OPENINGS.find((each) => lines.filter((line) => each.test(line)).length >= least);
  if (!opening) return undefined;
  let pattern = opening.source;
  let closing = '';
  for (let words = 0; words < MOST_WORDS; words++) {
    const known = new RegExp(pattern + ')'.repeat(words), 'u');
    const rests = lines.flatMap((line) => (known.test(line) ? line.replace(known, '') : []));
    const shapes = rests.map(shapeOfFirstWord);
    const shape = shapes.find(
      (one) => one && shapes.filter((each) => each === one).length >= least,
    );
    if (!shape) break;
    pattern += `(?:${shape}`;
    closing += ')?';
  }
  return new RegExp(`${pattern}${closing} ?`, 'u');
}

/** A pattern for the word that allows other digits, and another level of logging. */
function shapeOfFirstWord(text: string): string | undefined {
  const [, , word] = WORD.exec(text) ?? [];
  if (!word || CONTENT.test(word)) return undefined;
  const shape = word
    .replace(/[$()*+./?[\\\]^{|}]/g, '\\$&')
    .replace(/\d+/g, String.raw`\d+`)
    .replace(/\b(?:DEBUG|INFO|WARN|WARNING|ERROR)\b/, '[A-Z]{4,7}');
  return ` *${shape}`;
}
