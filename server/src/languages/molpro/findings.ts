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
  'unbalanced-brace': error('{hf; wf,10,1,0', 'A `{` is never closed, or a `}` closes nothing.'),
  'unbalanced-block': error(
    'do i=1,3\nhf',
    'A `do` lacks its `enddo`, an `if … then` its `endif`, or the closing card has nothing to close. `---` ends the input even inside a block: `exit` stops a job there. For `proc` and `endproc` this is a warning.',
  ),
  'bad-loop': error(
    'do i=1\nenddo',
    'A loop needs a first and a last value, and loops nest at most 20 deep.',
  ),
  'bad-expression': error(
    'r=(1.2+0.1',
    'In an assignment, a condition or the head of a loop, a bracket has no partner or an operator has no operand. It is a warning where the value could be a name that ends in a sign.',
  ),
  'bad-memory': error(
    'memory,500,x',
    'The card takes a positive amount and one of the units `k`, `m` and `g`. A unit such as `mb` is a warning, since the amount counts words of 8 bytes, and so is an unknown name before `=`.',
  ),
  'bad-file-card': error(
    'file,12,water.wfu',
    'The card takes a number from 1 to 9, a name and perhaps a status. A missing name, a name with a forbidden character and an unknown status are warnings.',
  ),
  'long-card': warning(
    '',
    'Molpro is documented to read at most 1,024 characters of a line, with its continuations.',
  ),
  'misspelt-command': warning(
    'iotset',
    'The word is one slip away from a common command. The I/O test is `iotest` as a command, and `!io_test` as the comment that holds its settings.',
  ),
  'bad-io-setting': warning(
    '!io_test length=10x\niotest',
    'A setting in an `!io_test` comment is unknown, repeated or has a value that cannot be used. Molpro ignores the comment, but BenchLens does not run the input until it is right.',
  ),
  'unused-io-setting': warning(
    'iotest\n!io_test length=10g',
    'Settings belong above their `iotest` card, or on its line. In an input with no such card, only `scratch` and `jobs` apply.',
  ),
  'late-memory': info(
    'file,2,water.wfu\nmemory,100,m',
    'The manual of Molpro asks for `memory` before any `file` card.',
  ),
  'file-not-found': info(
    'include,procedures',
    'An included file or a geometry file is not beside the input, so it is neither checked nor sent to a target. Molpro may still find an included one in its library.',
  ),
  'unknown-command': hint(
    'mymethod',
    'The word is no procedure of this input and no command that BenchLens knows. Molpro has many more, so it may well be right.',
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
