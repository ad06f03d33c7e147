import {
  error,
  hint,
  info,
  warning,
  COMMON_FINDINGS,
  FindingCollector,
  type FindingKind,
} from '../shared/findings';
import { DIRECTIVE_FINDINGS } from '../shared/directives/findings';

/** Every finding of Molpro inputs alone. Codes are a contract: add, but never rename or reuse. */
export const MOLPRO_FINDINGS = {
  'unbalanced-brace': error('{hf; wf,10,1,0', 'A `{` or a `}` has no matching brace.'),
  'unbalanced-block': error(
    'do i=1,3\nhf',
    'A `do` has no `enddo`, an `if … then` has no `endif`, or a closing card has no ' +
      'opening card. `---` ends the input even inside a block, so use `exit` to stop a job ' +
      'there. For `proc` and `endproc`, this is a warning.',
  ),
  'bad-loop': error(
    'do i=1\nenddo',
    'A loop needs a first and a last value, and loops can be nested at most 20 levels deep.',
  ),
  'bad-expression': error(
    'r=(1.2+0.1',
    'A bracket is not matched, or a value is missing beside an operator. Assignments, ' +
      'conditions and `do` cards are checked. This is a warning if the value could be a name ' +
      'that ends in a character such as `+`.',
  ),
  'bad-memory': error(
    'memory,500,x',
    'A `memory` card takes a positive amount and the unit `k`, `m` or `g`. A unit such as ' +
      '`mb` is a warning, because Molpro counts words of 8 bytes. An unknown name before `=` ' +
      'is also a warning.',
  ),
  'bad-file-card': error(
    'file,12,water.wfu',
    'A `file` card takes a number from 1 to 9, a name and an optional status. A missing ' +
      'name, a name with a forbidden character and an unknown status are warnings.',
  ),
  'long-card': warning(
    '',
    'According to its manual, Molpro reads at most 1,024 characters of a line, including ' +
      'continuation lines. Shorten the card.',
  ),
  'misspelt-command': warning(
    'iotset',
    'The word looks like a misspelling of a common command. The I/O test is `iotest` as a ' +
      'command, and `!io_test` as the comment that holds its settings.',
  ),
  'bad-io-setting': warning(
    '!io_test length=10x\niotest',
    'A setting in an `!io_test` comment is unknown, is repeated or has an invalid value. ' +
      'Molpro ignores the comment, but BenchLens does not run the input until it is right.',
  ),
  'unused-io-setting': warning(
    'iotest\n!io_test length=10g',
    'The settings apply to no test. Put them above their `iotest` card, or on its line. In ' +
      'an input without an `iotest` card, only `scratch` and `jobs` apply.',
  ),
  'late-memory': info(
    'file,2,water.wfu\nmemory,100,m',
    'Molpro expects the `memory` card before any `file` card. Move it up.',
  ),
  'file-not-found': info(
    'include,procedures',
    'An included file or a geometry file is not in the input’s folder, so it is neither ' +
      'checked nor sent to a target. Molpro may still find an included one in its library.',
  ),
  'unknown-command': hint(
    'mymethod',
    'The word is neither a procedure of this input nor a command that BenchLens knows. ' +
      'Molpro has many more commands, so it may be valid.',
  ),
} as const satisfies Record<string, FindingKind>;

/** The manual explains the directives' and the last two with the findings of Vdbench profiles. */
export const ALL_FINDINGS = {
  ...COMMON_FINDINGS,
  ...MOLPRO_FINDINGS,
  ...DIRECTIVE_FINDINGS,
  'bad-include': error('', ''),
  'odd-character': warning('', ''),
};

export type MolproReporter = FindingCollector<keyof typeof ALL_FINDINGS>;
