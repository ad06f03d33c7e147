// Cuts a job file into its lines. Values stay whole, since each option reads its own in its own way.
import { createToken, EmbeddedActionsParser, Lexer, type IToken, type TokenType } from 'chevrotain';
import { memoize } from '#common/lists';
import type { SourceFile } from '#common/source';
import { spanInLine, type Span } from '#common/span';
import { lazy } from '#server/languages/shared/lazy';

/** A line that is not empty. */
export interface JobFileLine {
  readonly kind: 'header' | 'include' | 'option' | 'comment';
  readonly source: SourceFile;
  readonly number: number;
  /** Where `text` begins. */
  readonly column: number;
  /** Without the blanks around it, and without a comment that follows it. */
  readonly text: string;
  /** The comment that follows it. */
  readonly remark: { readonly column: number; readonly text: string } | undefined;
}

function token(name: string, pattern: RegExp): TokenType {
  return createToken({ name, pattern, line_breaks: false });
}

const Blank = createToken({ name: 'Blank', pattern: /[ \t\v\f]+/, group: Lexer.SKIPPED });
const LineBreak = token('LineBreak', /\r\n?|\n/);
// No quote or backslash protects a comment sign.
const Comment = token('Comment', /[#;][^\r\n]*/);
const Header = token('Header', /\[[^#;\r\n]*/);
const Include = token('Include', /include[^#;\r\n]*/);
const Value = token('Value', /=[^#;\r\n]*/);
const Name = token('Name', /[^=#;\r\n]+/);
const VOCABULARY = [Blank, LineBreak, Comment, Header, Include, Value, Name];

interface Statement {
  readonly kind: JobFileLine['kind'];
  readonly first: IToken;
  readonly value?: IToken | undefined;
}

/** Each line is a rule of its own, and a missing part leaves a gap. So an error affects one line. */
class JobFileParser extends EmbeddedActionsParser {
  constructor() {
    super(VOCABULARY, { skipValidations: true, maxLookahead: 1, recoveryEnabled: true });
    this.performSelfAnalysis();
  }

  readonly file = this.RULE('file', (source: SourceFile): JobFileLine[] => {
    const lines: JobFileLine[] = [];
    let number = 1;
    let start = 0;
    this.MANY(() => {
      const statement = this.OPTION(() => this.OR(this.statements));
      const remark = this.OPTION2(() => this.CONSUME(Comment));
      const end = this.CONSUME(LineBreak);
      this.ACTION(() => {
        const line = toLine(source, number++, start, statement, remark);
        if (line) lines.push(line);
        start = end.startOffset + end.image.length;
      });
    });
    return lines;
  });

  private readonly statements: { ALT: () => Statement }[] = [
    { ALT: () => ({ kind: 'header', first: this.CONSUME(Header) }) },
    { ALT: () => ({ kind: 'include', first: this.CONSUME(Include) }) },
    { ALT: () => ({ kind: 'option', first: this.CONSUME(Value) }) },
    {
      ALT: () => ({
        kind: 'option',
        first: this.CONSUME(Name),
        value: this.OPTION3(() => this.CONSUME2(Value)),
      }),
    },
  ];
}

const lexer = lazy(() => new Lexer(VOCABULARY, { positionTracking: 'onlyOffset' }));
const jobFileParser = lazy(() => new JobFileParser());

export const parse = memoize((source: SourceFile): readonly JobFileLine[] => {
  const parser = jobFileParser();
  parser.input = lexer().tokenize(`${source.text}\n`).tokens;
  const lines = parser.file(source);
  parser.input = [];
  return lines;
});

function toLine(
  source: SourceFile,
  number: number,
  start: number,
  statement: Statement | undefined,
  comment: IToken | undefined,
): JobFileLine | undefined {
  const remark = comment && { column: comment.startOffset - start + 1, text: comment.image };
  const text = statement ? stripEnd(statement.first.image + (statement.value?.image ?? '')) : '';
  if (!statement || text === '') {
    return remark && { kind: 'comment', source, number, ...remark, remark: undefined };
  }
  const column = statement.first.startOffset - start + 1;
  return { kind: statement.kind, source, number, column, text, remark };
}

/** fio drops control characters too, but no blank beyond ASCII. */
export function stripEnd(text: string): string {
  let end = text.length;
  while (end > 0 && (text.charCodeAt(end - 1) <= 32 || text.charCodeAt(end - 1) === 127)) end--;
  return text.slice(0, end);
}

/** Of some characters of its text, or of all. */
export function lineSpan(line: JobFileLine, from = 0, to = line.text.length): Span {
  return spanInLine(line.source.path, line.number, line.column + from, line.column + to);
}

/** What stands before `=`, as it is written. */
export function lineName({ text }: JobFileLine): string {
  return stripEnd(text.split('=', 1)[0] ?? '');
}

export function nameSpan(line: JobFileLine): Span {
  return lineSpan(line, 0, lineName(line).length || line.text.length);
}

/** Of the whole line, where it has no value. */
export function valueSpan(line: JobFileLine): Span {
  const start = line.text.indexOf('=') + 1;
  return start === line.text.length ? lineSpan(line) : lineSpan(line, start);
}
