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
    'The loops multiply to more runs than BenchLens plans. The profile is checked, but cannot be planned or run.',
  ),
  'no-run': warning(
    '',
    'The file defines no rd, so Vdbench refuses to run it. That is fine for a file that another one includes. It is an error where an `eof` line hides all the rds.',
  ),

  // Lines and items
  'text-after-blank': warning(
    'rd=r,wd=w,iorate=max, elapsed=600',
    'Vdbench stops reading a line at its first blank, with no comment sign needed. This is reported where the lost text looks like parameters, and is an error where the profile fails without it. Mistakes in the lost text are shown at once, as warnings. Begin a real comment with `#`.',
  ),
  'missing-equals': error(
    'rd=r,wd=w,iorate=max,forthreads=1,2',
    'Every item has the form `keyword=value`. Several values need parentheses, and a comment line begins with `#`, `*` or `/`.',
  ),
  'missing-value': error('wd=w,sd=s,rdpct=', 'A keyword has nothing after its `=`.'),
  'empty-item': error(
    'wd=w,sd=s,,rdpct=70',
    'Two commas follow each other, or a line begins with one.',
  ),
  'unmatched-parenthesis': error(
    'wd=w,sd=s,rdpct=70)',
    'A `)` closes nothing. Parentheses count even between quotes.',
  ),
  'unclosed-list': warning(
    'rd=r,wd=w,iorate=max,forthreads=(1,2',
    'A list without its `)` takes the rest of the line. It is an error where that spoils the value.',
  ),
  'unclosed-quote': warning(
    'sd=s,size=1g,lun="/data/a,threads=4',
    'A quote that is never closed makes the rest of the line part of the value.',
  ),
  'odd-character': warning(
    'sd=s,lun=/data/a[1],size=1g',
    'A name or path holds a character that Vdbench changes (`[`, `^`, `{`, `}`), or keeps though it was meant as syntax: `#`, single or curly quotes, a tab, a no-break space. In a Molpro input, a card holds a pasted space, quote or dash. A quick fix replaces pasted characters with plain ones.',
  ),
  'accidental-eof': warning(
    'eof_marker',
    'Any line that begins with `eof` ends the file, whatever follows on it.',
  ),
  'path-as-comment': warning(
    '/data/b,size=1g',
    'A line that begins with `/` is a comment, also when it was meant to continue the line above with a path.',
  ),
  'pdm-directive': warning(
    '*pdm output /data/out',
    'Comment lines that begin with `*pdm` are directives since 5.04.07. They can replace the output folder and execute a command. An unknown or incomplete directive is an error.',
  ),

  // Includes, variables and host markers
  'bad-include': error(
    'include=absent.txt',
    'The included file is missing, is no plain text file, or has an `include=` of its own. The whole rest of the line is the path, so quotes and comments do not work there.',
  ),
  'shadowed-include': warning(
    '',
    "Vdbench 5.04.07 looks for a bare file name in the parent of the profile's folder first, and a file there hides the one beside the profile. Write `include=./NAME`.",
  ),
  'undefined-variable': warning(
    'wd=w,sd=s,xfersize=$block',
    'A variable has no value. Give it one in `benchlens.json` or with `--var`. Directly after `=` Vdbench refuses it. Elsewhere it stays as text, which is an error where that text is no valid value.',
  ),
  'unfilled-placeholder': warning(
    'sd=s,lun={{device}},size=1g',
    'The file is a template, as for Jinja or Ansible, that has not been filled in. Vdbench reads a placeholder as plain text. It is an error where Vdbench then refuses the profile.',
  ),
  'unused-variable': error('', 'A `--var` names a variable that the profile does not use.'),
  'host-marker-drops-lines': warning(
    'sd=s_$host,lun=/data/$host,\n  size=1g,\n  threads=4',
    'Once a file uses `$host`, `!host` or `#host`, Vdbench loses the lines of a definition that follow its first line without a marker. Write each definition on one line.',
  ),

  // Keywords
  'unknown-keyword': error('sd=s,lun=/data/a,size=1g,threds=4', 'No section has this keyword.'),
  'misplaced-keyword': error(
    'sd=s,lun=/data/a,size=1g,rdpct=70',
    'The keyword belongs to another kind of definition, or to the general parameters before the first definition.',
  ),
  'misplaced-definition': error(
    'wd=w,sd=s\nsd=t,lun=/data/b,size=1g',
    'Definitions come in a fixed order: hd, rg, fsd, sd, wd, fwd, rd. There is no way back to an earlier section.',
  ),
  'unsupported-keyword': error(
    'sd=s,lun=/data/a,size=1g,streams=4',
    'Vdbench knows the keyword, but always refuses it in this place.',
  ),
  'too-new': error('', 'The keyword or value needs a later Vdbench than the selected version.'),
  'repeated-keyword': warning(
    'wd=w,sd=s,rdpct=10,rdpct=90',
    'Only the last value counts. For `wd=` on an rd, `pattern=` and `messagescan=` a repeat is an error.',
  ),
  'misleading-abbreviation': warning(
    'fwd=w,fsd=f,file=random',
    'The abbreviation means another keyword than it seems to, or makes Vdbench skip the value.',
  ),
  'joins-previous-definition': warning(
    'sd=s,lun=/data/a,size=1g\njournal=yes',
    'Line breaks mean nothing to Vdbench. An item that looks like a general parameter or a new definition is part of the definition above it.',
  ),

  // Values
  'invalid-value': error(
    'rd=r,wd=w,iorate=max,elapsed=30s',
    'The keyword does not accept this value. The suffixes are `k`, `m`, `g`, `t` and `h`; times are seconds, or minutes with `m`.',
  ),
  'invalid-range': error(
    'rd=r,wd=w,iorate=max,forthreads=(1-8)',
    'A range of numbers needs a step or `d`, as in `(1-8,1)`. A range of names needs one stem and rising numbers, as in `(sd1-sd8)`. A name with a hyphen needs quotes inside a list.',
  ),
  'invalid-name': error(
    'rd=24h,wd=w,iorate=max',
    'The name reads as a number, is reserved, or is too long for data validation.',
  ),
  'percent-negates': warning(
    'wd=w,sd=s,rdpct=70%',
    'The sign `%` makes a number negative, and few keywords read that as a percentage. `rdpct=70%` makes every I/O a write.',
  ),
  'out-of-range': warning(
    'wd=w,sd=s,rdpct=150',
    'Vdbench does not check this number, and does something else with it than it says.',
  ),
  'fraction-dropped': warning(
    'wd=w,sd=s,rdpct=66.7',
    'The keyword takes a whole number, and the fraction is cut off.',
  ),
  'surprising-suffix': warning(
    'rd=r,wd=w,iorate=max,elapsed=2d',
    'A trailing `d` or `f` means nothing, and `k` is 1024 on every keyword.',
  ),
  'list-ignored': warning(
    'wd=w,sd=s,rdpct=(0,50)',
    'The keyword takes one value, and only the first counts. To try several, use a loop on the rd.',
  ),
  'corrupt-list': warning(
    'rd=r,wd=w,iorate=max,forseekpct=(-1,100)',
    'A word or a minus sign among numbers, or text after the `)`, leaves Vdbench with other values than were written.',
  ),
  'single-value-range': warning(
    'rd=r,wd=w,iorate=max,forthreads=(1-4,8)',
    'The entry after a range is always its step, and only `d` can count down. This range gives its first value alone.',
  ),
  'not-a-distribution': warning(
    'rd=r,wd=w,iorate=max,xfersize=(4k,512,8k,1024)',
    'On an rd every number of `xfersize` is a run of its own. A mix of sizes belongs on the workload.',
  ),
  'switch-misread': warning(
    'create_anchors=true',
    'Vdbench reads this value as the opposite of what it seems to say. Write `yes` or `no`.',
  ),
  'read-as-percentage': warning(
    'rd=r,wd=w,iorate=max,maxdata=5',
    'A `maxdata` up to 100 is not bytes, and `wss=30%` selects the other 70% of the files.',
  ),
  'unaligned-size': warning(
    'wd=w,sd=s,xfersize=1000',
    'The size is no multiple of 512 bytes, so direct I/O fails on it in a way that looks like a storage fault.',
  ),

  // Definitions
  'duplicate-name': error(
    'wd=w,sd=s\nwd=w,sd=s',
    'Two definitions of one kind share a name. For hd, fsd and fwd, case makes no difference.',
  ),
  'unknown-name': error(
    'wd=w,sd=nowhere',
    'A reference matches no definition. Names are case-sensitive, and only a trailing `*` is a wildcard. It is a warning in a workload that no run uses.',
  ),
  'selected-twice': error('wd=w,sd=(s,s*)', 'A list selects the same sd or wd more than once.'),
  'missing-keyword': error(
    'rd=r,wd=w',
    'A definition lacks something that it needs, such as the `lun` of an sd or the `iorate` of an rd.',
  ),
  'conflicting-settings': error(
    'wd=w,sd=s,seekpct=0,stride=(8k,64k)',
    'Each of the settings is valid, but Vdbench refuses them together. The message names both.',
  ),
  'template-misuse': warning(
    'wd=default',
    'A `default` definition only changes what later definitions start from. A bare one resets nothing, a last one changes nothing, and `Default` is an ordinary name. `lun` and `format` on one are errors.',
  ),
  'inherited-rates-win': warning(
    'rd=default,iorate=(100,200)\nrd=r,wd=w,iorate=500',
    'A single rate does not cancel a list of rates that the rd already has.',
  ),
  'count-surprise': warning(
    'sd=s1,lun=/data/a,size=1g,count=(1,2)',
    '`count=(start,n)` makes n copies, and appends the number to a name that has no `%d`.',
  ),
  'no-effect': warning(
    'rd=r,wd=w,iorate=max,format=yes',
    'The item or definition does nothing in this kind of run.',
  ),
  'name-clash': warning(
    'wd=s,sd=s\nwd=w,sd=s',
    'Vdbench names its report files after the definitions, and stops a real run when a host, an sd or fsd, or a workload shares its name with another, or with a report such as `summary` or `skew`.',
  ),

  // Runs
  'bad-timing': error(
    'rd=r,wd=w,iorate=max,elapsed=30,interval=7',
    '`elapsed` must be at least two intervals, and both `elapsed` and `warmup` must be whole intervals.',
  ),
  'bad-skew': error(
    'wd=w,sd=s,skew=40',
    "The skews of a run's workloads must add up to 100. Where they leave nothing for a workload without one, this is a warning.",
  ),
  'bad-priority': error(
    'wd=w,sd=s,iorate=50',
    'Once one workload of a run has `priority` or `iorate`, each needs a priority of its own, and those with `iorate` come first.',
  ),
  'bad-area': error(
    'wd=w,sd=s,range=(60,40)',
    'The part of an sd that a workload uses is reversed, lies outside the sd, or is too small for the transfers. An empty range, which generated profiles hold and `vdbench -s` accepts, is a warning.',
  ),
  'bad-tree': error(
    'fsd=f,anchor=/data/f,files=4,sizes=64k,totalsize=1g',
    "An fsd's tree is impossible, lies inside another, or is smaller than its `totalsize` or `wss`.",
  ),
  'missing-file': error(
    'rd=r,wd=w,replay=absent.bin',
    "A file that Vdbench opens while it reads the profile does not exist. Relative paths start at the profile's folder.",
  ),
  'java-class': warning(
    'auxreport=my.Reporter',
    'The profile loads a Java class by name. Vdbench fails unless that class is on its class path, which cannot be seen from the text.',
  ),
  'run-skipped': warning(
    'rd=r,fwd=w,fwdrate=max,format=clean,elapsed=60',
    "With `format=clean` or `format=only` the rd's own workload never runs. This is reported where the rd sets its own `elapsed` or `warmup`.",
  ),
  'repeated-format': warning(
    'rd=r,fwd=w,fwdrate=max,format=yes,forthreads=(1,2,4)',
    '`format=yes` deletes and rebuilds the tree before every run of a loop. `format=once` does it once.',
  ),
  'many-files': warning(
    'fsd=f,anchor=/data/f,depth=3,width=20,files=10000',
    '`files` counts per lowest directory. Vdbench keeps every file in Java memory, and the default heap holds some ten million.',
  ),
  'more-threads-than-files': warning(
    'fwd=w,fsd=f,threads=64',
    'Each thread needs a file to itself. The others only wait, and a long run can abort.',
  ),
  'anchor-parent-missing': warning(
    'fsd=f,anchor=/no/such/folder/f',
    'Vdbench creates only the last directory of an anchor, unless `create_anchors=yes` is set. This is judged on the machine that checks the profile, and only where the profile names no other host.',
  ),
  'truncating-flag': warning(
    'sd=s,lun=/data/a,openflags=0x200',
    'Vdbench hands a number in `openflags` to the system as it is. On Linux, Solaris and AIX the bit `0x200` is `O_TRUNC`, which empties the file. BenchLens refuses to run such a profile.',
  ),
  'never-formatted': warning(
    'rd=r,fwd=w,fwdrate=max,format=no',
    'The run reads a tree that nothing in the profile builds, and the anchor is empty on the machine that checks it. Vdbench would report no operations and end with success.',
  ),

  // Directives
  ...DIRECTIVE_FINDINGS,

  // Advice
  'buffered-io': info(
    'sd=s,lun=/data/a,size=1g',
    'Without `openflags=o_direct` the figures are largely those of the page cache. For a lun under `/dev/` this is a warning, since Vdbench on Linux refuses to open it.',
  ),
  'short-run': info(
    'rd=r,wd=w,iorate=max,elapsed=2',
    'A run of under 10 seconds mostly measures start-up effects and caches.',
  ),
  'unused-definition': hint('wd=spare,sd=s', 'No run uses this definition.'),
} as const satisfies Record<string, FindingKind>;

export type FindingCode = keyof typeof FINDINGS;

export type Reporter = FindingCollector<FindingCode>;
