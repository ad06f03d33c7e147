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

/** Every finding, by its code. Codes are a contract: add, but never rename or reuse one. */
export const FINDINGS = {
  // The file
  ...COMMON_FINDINGS,
  'too-many-runs': warning(
    'rd=r,wd=w,iorate=max,forthreads=(1-1000,1),forrdpct=(0-100,1)',
    'The loops give more points than BenchLens can plan, so the profile cannot be run. Use ' +
      'fewer values, or split the profile.',
  ),
  'no-run': warning(
    '',
    'The file defines no rd, so Vdbench refuses to run it. That is fine for a file that ' +
      'another one includes. This is an error if an `eof` line hides all the rds.',
  ),

  // Lines and items
  'text-after-blank': warning(
    'rd=r,wd=w,iorate=max, elapsed=600',
    'Vdbench stops reading a line at its first space, and ignores the rest. Remove the ' +
      'space, or begin a real comment with `#`.\n\n' +
      'This is reported if the ignored text looks like parameters. It is an error if the ' +
      'profile fails without that text. Mistakes in the ignored text are shown as warnings.',
  ),
  'missing-equals': error(
    'rd=r,wd=w,iorate=max,forthreads=1,2',
    'Every parameter has the form `keyword=value`. Several values need parentheses, and a ' +
      'comment line begins with `#`, `*` or `/`.',
  ),
  'missing-value': error('wd=w,sd=s,rdpct=', 'A keyword has nothing after its `=`.'),
  'empty-item': error(
    'wd=w,sd=s,,rdpct=70',
    'Two commas follow each other, or a line begins with one.',
  ),
  'unmatched-parenthesis': error(
    'wd=w,sd=s,rdpct=70)',
    'A `)` has no matching `(`. Parentheses count even inside quotes.',
  ),
  'unclosed-list': warning(
    'rd=r,wd=w,iorate=max,forthreads=(1,2',
    'A list has no closing `)`, so it includes the rest of the line. This is an error if ' +
      'that makes the value invalid.',
  ),
  'unclosed-quote': warning(
    'sd=s,size=1g,lun="/data/a,threads=4',
    'A quote that is never closed makes the rest of the line part of the value.',
  ),
  'odd-character': warning(
    'sd=s,lun=/data/a[1],size=1g',
    'A name or path contains a character that probably does not do what you intended.\n\n' +
      '- Vdbench changes `[`, `^`, `{` and `}` into other characters.\n' +
      '- Vdbench keeps `#`, single or curly quotes, tabs and no-break spaces as part of the ' +
      'value.\n' +
      '- In a Molpro input, a card contains a pasted space, quote or dash.\n\n' +
      'A quick fix replaces pasted characters with plain ones.',
  ),
  'accidental-eof': warning(
    'eof_marker',
    'Any line that begins with `eof` ends the file, whatever follows on it.',
  ),
  'path-as-comment': warning(
    '/data/b,size=1g',
    'A line that begins with `/` is a comment, even if it was meant as a path that ' +
      'continues the line above. Join the two lines.',
  ),
  'pdm-directive': warning(
    '*pdm output /data/out',
    'Since Vdbench 5.04.07, lines that begin with `*pdm` are directives, not comments. ' +
      'They can replace the output folder and execute a command. An unknown or incomplete ' +
      'directive is an error.',
  ),

  // Includes, variables and host markers
  'bad-include': error(
    'include=absent.txt',
    'The included file is missing, is not a plain text file, or has an `include=` of its ' +
      'own. The whole rest of the line is the path, so quotes and comments do not work there.',
  ),
  'shadowed-include': warning(
    '',
    "Vdbench 5.04.07 looks for a file name without a folder in the parent of the profile's " +
      'folder first. A file there is used instead of the one beside the profile. Write ' +
      '`include=./NAME`.',
  ),
  'undefined-variable': warning(
    'wd=w,sd=s,xfersize=$block',
    'A variable has no value. Set it under `variables` in `benchlens.json`. You can also ' +
      'use the quick fix **Set value…** in VS Code, or `--var NAME=VALUE` on the command ' +
      'line.\n\n' +
      "Directly after `=`, Vdbench refuses the profile. Elsewhere, Vdbench uses the variable's name as " +
      'plain text, which is an error if that makes the value invalid.',
  ),
  'unfilled-placeholder': warning(
    'sd=s,lun={{device}},size=1g',
    'The file is a template, as for Jinja or Ansible, that has not been filled in. Vdbench ' +
      'reads a placeholder as plain text. This is an error if Vdbench then refuses the ' +
      'profile.',
  ),
  'unused-variable': error(
    '',
    'A `--var` option sets a variable that the profile does not use. Check its spelling.',
  ),
  'host-marker-drops-lines': warning(
    'sd=s_$host,lun=/data/$host,\n  size=1g,\n  threads=4',
    'If a file uses a host marker (`$host`, `!host` or `#host`), Vdbench drops the rest of ' +
      'a definition after its first line without a marker. Write each definition on one line.',
  ),

  // Keywords
  'unknown-keyword': error(
    'sd=s,lun=/data/a,size=1g,threds=4',
    'Vdbench has no such keyword. Check its spelling in [Keywords](keywords.md).',
  ),
  'misplaced-keyword': error(
    'sd=s,lun=/data/a,size=1g,rdpct=70',
    'The keyword belongs to another kind of definition, or to the general parameters ' +
      'before the first definition.',
  ),
  'misplaced-definition': error(
    'wd=w,sd=s\nsd=t,lun=/data/b,size=1g',
    'Definitions must come in this order: hd, rg, fsd, sd, wd, fwd, rd. Move the definition up.',
  ),
  'unsupported-keyword': error(
    'sd=s,lun=/data/a,size=1g,streams=4',
    'Vdbench knows the keyword, but always refuses it in this place.',
  ),
  'too-new': error(
    '',
    'The keyword or value needs a later Vdbench than the selected version. If you use a ' +
      'later one, set `vdbenchVersion` in `benchlens.json`.',
  ),
  'repeated-keyword': warning(
    'wd=w,sd=s,rdpct=10,rdpct=90',
    'A keyword is set twice, and only the last value is used. Repeating `pattern=`, ' +
      "`messagescan=` or an rd's `wd=` is an error.",
  ),
  'misleading-abbreviation': warning(
    'fwd=w,fsd=f,file=random',
    'The abbreviation stands for a different keyword than you may expect, or makes Vdbench ' +
      'skip the value. Write the keyword in full.',
  ),
  'joins-previous-definition': warning(
    'sd=s,lun=/data/a,size=1g\njournal=yes',
    'A line break does not end a definition in Vdbench. This parameter looks like a ' +
      'general parameter or a new definition, but it belongs to the definition above it.',
  ),

  // Values
  'invalid-value': error(
    'rd=r,wd=w,iorate=max,elapsed=30s',
    'The keyword does not accept this value. The suffixes are `k`, `m`, `g`, `t` and `h`. ' +
      'Times are in seconds, or minutes with `m`.',
  ),
  'invalid-range': error(
    'rd=r,wd=w,iorate=max,forthreads=(1-8)',
    'A range of numbers needs a step or `d`, as in `(1-8,1)`. A range of names needs the ' +
      'same prefix and increasing numbers, as in `(sd1-sd8)`. A name with a hyphen needs ' +
      'quotes inside a list.',
  ),
  'invalid-name': error(
    'rd=24h,wd=w,iorate=max',
    'The name looks like a number, is reserved, or is too long for data validation. Choose ' +
      'another name.',
  ),
  'percent-negates': warning(
    'wd=w,sd=s,rdpct=70%',
    'Vdbench reads `70%` as -70, and only a few keywords treat that as a percentage. ' +
      '`rdpct=70%` makes every I/O a write. Remove the `%`.',
  ),
  'out-of-range': warning(
    'wd=w,sd=s,rdpct=150',
    'The number is outside the meaningful range. Vdbench accepts it, but does not do what ' +
      'the number says.',
  ),
  'fraction-dropped': warning(
    'wd=w,sd=s,rdpct=66.7',
    'The keyword takes a whole number, and Vdbench drops the fraction.',
  ),
  'surprising-suffix': warning(
    'rd=r,wd=w,iorate=max,elapsed=2d',
    'The suffix does not mean what you may expect. Vdbench ignores a trailing `d` or `f`, ' +
      'and `k` means 1024 on every keyword.',
  ),
  'list-ignored': warning(
    'wd=w,sd=s,rdpct=(0,50)',
    'The keyword takes one value, so only the first is used. To measure several values, ' +
      'use a loop on the rd.',
  ),
  'corrupt-list': warning(
    'rd=r,wd=w,iorate=max,forseekpct=(-1,100)',
    'Vdbench reads different values than you wrote. The cause is a word or a minus sign ' +
      'among the numbers, or text after the `)`.',
  ),
  'single-value-range': warning(
    'rd=r,wd=w,iorate=max,forthreads=(1-4,8)',
    'The range gives only its first value. The entry after a range is always its step, and ' +
      'only the step `d` can count down.',
  ),
  'not-a-distribution': warning(
    'rd=r,wd=w,iorate=max,xfersize=(4k,512,8k,1024)',
    'On an rd, every number in `xfersize` is measured as a separate point. For a mix of ' +
      'sizes, put `xfersize` on the workload.',
  ),
  'switch-misread': warning(
    'create_anchors=true',
    'Vdbench reads this value as the opposite of what it seems to say. Write `yes` or `no`.',
  ),
  'read-as-percentage': warning(
    'rd=r,wd=w,iorate=max,maxdata=5',
    'A `maxdata` of up to 100 is relative to the size of the sds, and is not a number of ' +
      'bytes. `wss=30%` selects the other 70% of the files.',
  ),
  'unaligned-size': warning(
    'wd=w,sd=s,xfersize=1000',
    'The size is not a multiple of 512 bytes, so direct I/O fails on it in a way that ' +
      'looks like a storage fault.',
  ),

  // Definitions
  'duplicate-name': error(
    'wd=w,sd=s\nwd=w,sd=s',
    'Two definitions of the same kind have the same name. Rename one. The names of hds, ' +
      'fsds and fwds are not case-sensitive.',
  ),
  'unknown-name': error(
    'wd=w,sd=nowhere',
    'A reference matches no definition. Names are case-sensitive, and only a trailing `*` ' +
      'is a wildcard. This is a warning in a workload that no rd uses.',
  ),
  'selected-twice': error('wd=w,sd=(s,s*)', 'A list selects the same sd or wd more than once.'),
  'missing-keyword': error(
    'rd=r,wd=w',
    'A required keyword is missing, such as the `lun` of an sd or the `iorate` of an rd.',
  ),
  'conflicting-settings': error(
    'wd=w,sd=s,seekpct=0,stride=(8k,64k)',
    'Each of the settings is valid, but Vdbench refuses them together. The message names both.',
  ),
  'template-misuse': warning(
    'wd=default',
    'A `default` definition only sets defaults for the definitions below it.\n\n' +
      '- Without parameters, it does not reset earlier defaults.\n' +
      '- With no definition below it, it has no effect.\n' +
      '- `Default`, with a capital letter, is an ordinary name.\n' +
      '- `lun` and `format` on it are errors.',
  ),
  'inherited-rates-win': warning(
    'rd=default,iorate=(100,200)\nrd=r,wd=w,iorate=500',
    'A single rate does not replace a list of rates that the rd already has. Only another ' +
      'list does.',
  ),
  'count-surprise': warning(
    'sd=s1,lun=/data/a,size=1g,count=(1,2)',
    '`count=(start,n)` makes n copies, and appends the number to a name that has no `%d`.',
  ),
  'no-effect': warning(
    'rd=r,wd=w,iorate=max,format=yes',
    'The parameter or definition has no effect in this kind of run. You can remove it.',
  ),
  'name-clash': warning(
    'wd=s,sd=s\nwd=w,sd=s',
    'Vdbench names its report files after the definitions, and stops if two files would ' +
      'have the same name. Give each host, sd, fsd and workload its own name, and avoid ' +
      'report names such as `summary` and `skew`.',
  ),

  // Runs
  'bad-timing': error(
    'rd=r,wd=w,iorate=max,elapsed=30,interval=7',
    '`elapsed` must be at least twice `interval`. Both `elapsed` and `warmup` must be ' +
      'multiples of `interval`.',
  ),
  'bad-skew': error(
    'wd=w,sd=s,skew=40',
    "The skews of an rd's workloads must add up to 100. This is a warning if they leave no " +
      'I/Os for a workload without a skew.',
  ),
  'bad-priority': error(
    'wd=w,sd=s,iorate=50',
    'If one workload of an rd has `priority` or `iorate`, each workload needs a different ' +
      'priority. Those with `iorate` must have the lowest numbers.',
  ),
  'bad-area': error(
    'wd=w,sd=s,range=(60,40)',
    'The part of an sd that a workload uses is reversed, is outside the sd, or is too ' +
      'small for the transfers. An empty range is a warning: `vdbench -s` accepts it, but a ' +
      'real run fails.',
  ),
  'bad-tree': error(
    'fsd=f,anchor=/data/f,files=4,sizes=64k,totalsize=1g',
    "An fsd's tree has an invalid shape, is inside another tree, or is smaller than its " +
      '`totalsize` or `wss`.',
  ),
  'missing-file': error(
    'rd=r,wd=w,replay=absent.bin',
    'A file that Vdbench opens while it reads the profile does not exist. Relative paths ' +
      "start at the profile's folder.",
  ),
  'java-class': warning(
    'auxreport=my.Reporter',
    'The profile loads a Java class by name. Vdbench fails unless that class is on its ' +
      'class path, which BenchLens cannot check.',
  ),
  'run-skipped': warning(
    'rd=r,fwd=w,fwdrate=max,format=clean,elapsed=60',
    "With `format=clean` or `format=only`, the rd's workloads never run. Add a second rd " +
      'to measure them. This is reported only if the rd sets its own `elapsed` or `warmup`.',
  ),
  'repeated-format': warning(
    'rd=r,fwd=w,fwdrate=max,format=yes,forthreads=(1,2,4)',
    '`format=yes` deletes and rebuilds the tree before every point of a loop. ' +
      '`format=once` does it once.',
  ),
  'many-files': warning(
    'fsd=f,anchor=/data/f,depth=3,width=20,files=10000',
    '`files` is the number of files in each lowest directory, so the total can be very ' +
      'large. Vdbench keeps every file in Java memory, which by default holds about ten ' +
      'million.',
  ),
  'more-threads-than-files': warning(
    'fwd=w,fsd=f,threads=64',
    'Each thread needs its own file. The extra threads only wait, and a long run can ' +
      'abort. Add files, or use fewer threads.',
  ),
  'anchor-parent-missing': warning(
    'fsd=f,anchor=/no/such/folder/f',
    'Vdbench creates only the last directory of an anchor, unless `create_anchors=yes` is ' +
      'set. BenchLens looks on the machine that checks the profile, and only if the profile ' +
      'names no other host.',
  ),
  'truncating-flag': warning(
    'sd=s,lun=/data/a,openflags=0x200',
    'Vdbench passes a number in `openflags` to the operating system unchanged. On Linux, ' +
      'Solaris and AIX the bit `0x200` is `O_TRUNC`, which empties the file. BenchLens ' +
      'refuses to run such a profile.',
  ),
  'never-formatted': warning(
    'rd=r,fwd=w,fwdrate=max,format=no',
    'The rd reads files that the profile never creates, and the anchor is empty on the ' +
      'machine that checks the profile. Vdbench would do no operations and still report ' +
      'success. Add `format=restart`.',
  ),

  // Directives
  ...DIRECTIVE_FINDINGS,

  // Advice
  'buffered-io': info(
    'sd=s,lun=/data/a,size=1g',
    'Without `openflags=o_direct`, the run mostly measures the page cache. For a lun under ' +
      '`/dev/` this is a warning, because Vdbench on Linux refuses to open it.',
  ),
  'short-run': info(
    'rd=r,wd=w,iorate=max,elapsed=2',
    'A measurement of under 10 seconds mostly shows start-up effects and caches. Increase ' +
      '`elapsed`.',
  ),
  'unused-definition': hint(
    'wd=spare,sd=s',
    'No rd uses this definition. Use it in an rd, or remove it.',
  ),
} as const satisfies Record<string, FindingKind>;

export type FindingCode = keyof typeof FINDINGS;

export type Reporter = FindingCollector<FindingCode>;
