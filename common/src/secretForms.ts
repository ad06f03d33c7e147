// The names and the forms by which a secret is known. Every pattern is bounded, so that the time of
// a search grows no faster than the text.

export const LEFT_OUT = '[left out]';

export type TextRange = readonly [start: number, end: number];

/** These also count at the end of a longer word, as in `PGPASSWORD`. */
const SECRET_WORD =
  /(?:pass(?:word|wd|phrase|code)s?|secrets?|token|credentials?|(?:api|access|secret|private|auth)key)\d*$/;

/** These count only as the last word of a name. */
const SECRET_LAST_WORD = /^(?:pass|sshpass|pwd?|creds|authorization|cookie|ceid|entitlement)\d?$/;

const SECRET_PAIR =
  /\b(?:(?:api|access|account|app|auth|client|customer|encryption|master|private|s3|session|shared|storage|tls) key\d*|licen[cs]e (?:key|number|server|file)|entitlement id)\b/;

/** A name that ends in one of these says something about a secret, and does not hold it. */
const ABOUT_A_SECRET =
  /^(?:file|path|dir|folder|url|name|type|count|size|len|length|rate|limit|bucket|sec|seconds|ttl|timeout|stdin|prompt|env|authentication)$/;

/** A name that begins with one of these is a switch or a count. */
const SWITCH = /^(?:no|ask|use|num|max|min)$/;

/** A text without any of these holds no secret of a known form. */
const HINT =
  /pass|pw|secret|token|key|cred|auth|cookie|ceid|entitle|licen|bearer|cloud=|curl|ipmitool|mysql|smbclient|@/i;

const NAME = String.raw`(?:licen[cs]e |entitlement |api |access |private )?[a-z_][\w.-]{0,63}`;
const SETTING = new RegExp(
  String.raw`(?<![\w$!])(${NAME})(?: \([\w -]{1,24}\))?\\?["']?([ \t]{0,64}[=:][ \t]{0,64})`,
  'gi',
);
const FLAG = /(?<![\w-])--?([a-z][\w.-]{0,63})[ \t]{1,64}(?!-)/gi;

/** What stands before a secret in the command line of a common tool. */
const COMMAND_PREFIXES = [
  String.raw`\bcurl\b[^\n]{0,512}?[ \t](?:-[a-z]{0,4}u[ \t]{0,8}|--(?:proxy-)?user[ =])["']?[^\s:]{0,128}:`,
  String.raw`\bsshpass[ \t]{1,8}-p[ \t]{0,8}`,
  String.raw`\bipmitool\b[^\n]{0,512}?[ \t]-P[ \t]{0,8}`,
  String.raw`\bmysql\w{0,8}[ \t](?:[^\n]{0,512}?[ \t])?-p`,
  String.raw`\bsmbclient\b[^\n]{0,512}?[ \t]-U[ \t]{0,8}["']?[^\s%]{1,128}%`,
  String.raw`\.password(?:_in)?[ \t]{1,8}(?:-v|--value)[ =]`,
  String.raw`\bBearer[ \t]{1,8}(?=[\w.~+/-]{0,64}\d)`,
].map((pattern) => new RegExp(pattern, 'g'));

const ENTRY = String.raw`(?:"[^"\n]{0,256}"|[^,()" \t\r\n]){1,256}`;

/** The first group of each is the secret. */
const WHOLE_FORMS = [
  String.raw`://[^ \t\r\n/:@]{0,128}:([^ \t\r\n/]{1,256})@`,
  // Where the list is too short, its last entry may be the password, or a variable that holds it.
  String.raw`\bcloud=\((?:${ENTRY},\s{0,64}){0,2}(${ENTRY}(?:(?:,${ENTRY}){1,4}(?=\)))?)(?![^,)\s])`,
  String.raw`\bcloud=([$!]\w{1,64})`,
  // FlexNet's way of naming a licence server.
  String.raw`(?<![\w:.-])(\d{2,5}@[\w.-]{1,256})`,
].map((pattern) => new RegExp(pattern, 'dgi'));

const QUOTED = /\\?(["'])((?:(?!\\?\1)[^\r\n]){1,4096})\\?\1/dy;
const SHELL_WORD = /[^ \t\r\n"';|&]{1,4096}/y;
const SETTING_WORD = /(?:(?![,;&][\w-]{1,32}=|&&)[^ \t\r\n"']){1,4096}/y;
const PHRASE = /(?:(?!; | &&| \|)[^\r\n"']){1,4096}/y;
const SCHEME = /(?:Bearer|Basic|Token|Digest|Negotiate)[ \t]{1,8}/iy;

/** A command substitution fetches a secret, `no` switches one off, and a fraction is a figure. */
const NO_VALUE = /^(?:\$\(|`|\[left|(?:yes|no|on|off|true|false|null|none|-?\d+\.\d+)$)/i;

/** Whether a variable or a setting of this name holds a secret. `pass=2` counts passes. */
export function isSecretName(name: string, value = ''): boolean {
  if (!HINT.test(name)) return false;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
  const [first = '', last = ''] = [words[0], words.at(-1)];
  if (words.length > 1 && SWITCH.test(first)) return false;
  // `auth=krb5` names a method, and `auth=user:word` is a login.
  if (last === 'auth') return value.includes(':');
  if (last === 'pass' && /^\d{1,2}$/.test(value)) return false;
  if (ABOUT_A_SECRET.test(last) && !words.at(-2)?.startsWith('licen')) return false;
  return (
    SECRET_LAST_WORD.test(last) ||
    SECRET_PAIR.test(words.join(' ')) ||
    words.some((word) => SECRET_WORD.test(word) || word === 'pwd')
  );
}

/** The places where a secret is written, or the variable that stands for one. They may overlap. */
export function findSecretPlaces(text: string): TextRange[] {
  if (!HINT.test(text)) return [];
  const places = [
    ...findInSettings(text),
    ...findAfterFlags(text),
    ...COMMAND_PREFIXES.flatMap((lead) =>
      Array.from(text.matchAll(lead), (match) => readValue(text, endOf(match), SHELL_WORD)),
    ),
    ...WHOLE_FORMS.flatMap((form) =>
      Array.from(text.matchAll(form), ({ indices }) => withoutQuotes(text, indices?.[1])),
    ),
  ];
  return places.filter(
    (place): place is TextRange => place !== undefined && !NO_VALUE.test(text.slice(...place)),
  );
}

/** With some value or other. */
function mayBeSecretName(name: string): boolean {
  return isSecretName(name, 'user:word');
}

function* findInSettings(text: string): Generator<TextRange> {
  let covered = 0;
  for (const match of text.matchAll(SETTING)) {
    const [, name = '', sign = ''] = match;
    if (match.index < covered || !mayBeSecretName(name)) continue;
    const isPhrase = sign.includes(':') || sign.startsWith(' ');
    // "First pass: fill the disk" is prose, and `password= next` has an empty value.
    if (isPhrase ? /^pass$/i.test(name) : sign !== '=') continue;
    SCHEME.lastIndex = endOf(match);
    const start = SCHEME.test(text) ? SCHEME.lastIndex : endOf(match);
    const place = readValue(text, start, isPhrase ? PHRASE : SETTING_WORD);
    if (!place || !isSecretName(name, text.slice(...place))) continue;
    // A phrase such as `X-Auth-Token:abc` names its secret once more, and that is wanted alone too.
    if (!isPhrase || place[1] - place[0] > 256) covered = place[1];
    yield place;
  }
}

function* findAfterFlags(text: string): Generator<TextRange> {
  for (const match of text.matchAll(FLAG)) {
    const [, name = ''] = match;
    const place = mayBeSecretName(name) ? readValue(text, endOf(match), SHELL_WORD) : undefined;
    if (place && isSecretName(name, text.slice(...place))) yield place;
  }
}

function readValue(text: string, start: number, unquoted: RegExp): TextRange | undefined {
  QUOTED.lastIndex = start;
  // A quote before `,` or `)` closes the command round an empty value.
  const quoted = /^["'][,)]/.test(text.slice(start, start + 2)) ? null : QUOTED.exec(text);
  if (quoted) return quoted.indices?.[2];
  unquoted.lastIndex = start;
  if (!unquoted.test(text)) return undefined;
  let end = unquoted.lastIndex;
  while (end > start && ' \t,;)\\'.includes(text.charAt(end - 1))) end--;
  return end > start ? [start, end] : undefined;
}

function withoutQuotes(text: string, place: TextRange | undefined): TextRange | undefined {
  const isQuoted = place && /^"[^"]+"$/.test(text.slice(...place));
  return isQuoted ? [place[0] + 1, place[1] - 1] : place;
}

function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}
