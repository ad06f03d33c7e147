import { EmbeddedActionsParser, type IToken } from 'chevrotain';
import { lazy } from '#server/languages/shared/lazy';
import {
  Close,
  End,
  FreeText,
  Label,
  Open,
  Piece,
  Row,
  Separator,
  TextWord,
  Title,
  VOCABULARY,
} from './tokens';

/** A card or a brace, as its tokens. */
export interface Phrase {
  readonly form: 'fields' | 'title' | 'text' | 'label' | 'row' | 'end' | 'open' | 'close';
  readonly tokens: IToken[];
}

/**
 * The grammar is flat, and every sequence of tokens fits it. Braces and blocks are paired later,
 * across included files and with a stack of their own. So a fault never costs more than its card,
 * and no input can exhaust the call stack.
 */
class InputParser extends EmbeddedActionsParser {
  constructor() {
    super(VOCABULARY, { skipValidations: true, maxLookahead: 1 });
    this.performSelfAnalysis();
  }

  readonly phrases = this.RULE('phrases', (): Phrase[] => {
    const phrases: Phrase[] = [];
    this.MANY(() => {
      const phrase = this.OR(this.forms);
      if (phrase) phrases.push(phrase);
    });
    return phrases;
  });

  private readonly forms: { ALT: () => Phrase | undefined }[] = [
    { ALT: () => void this.CONSUME(Separator) },
    { ALT: () => this.SUBRULE(this.fields) },
    { ALT: () => this.SUBRULE(this.text) },
    { ALT: () => ({ form: 'row', tokens: [this.CONSUME(Row)] }) },
    { ALT: () => ({ form: 'open', tokens: [this.CONSUME(Open)] }) },
    { ALT: () => ({ form: 'close', tokens: [this.CONSUME(Close)] }) },
    { ALT: () => ({ form: 'title', tokens: [this.CONSUME(Title)] }) },
    { ALT: () => ({ form: 'label', tokens: [this.CONSUME(Label)] }) },
    { ALT: () => ({ form: 'end', tokens: [this.CONSUME(End)] }) },
  ];

  private readonly fields = this.RULE('fields', (): Phrase => {
    const tokens: IToken[] = [];
    this.AT_LEAST_ONE(() => tokens.push(this.CONSUME(Piece)));
    return { form: 'fields', tokens };
  });

  private readonly text = this.RULE('text', (): Phrase => {
    const tokens = [this.CONSUME(TextWord)];
    this.OPTION(() => tokens.push(this.CONSUME(FreeText)));
    return { form: 'text', tokens };
  });
}

const inputParser = lazy(() => new InputParser());

export function parsePhrases(tokens: IToken[]): Phrase[] {
  const parser = inputParser();
  parser.input = tokens;
  const phrases = parser.phrases();
  parser.input = [];
  return phrases;
}
