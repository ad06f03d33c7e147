// The examples at the end of each command's help: what each does, and its arguments.

const EXAMPLES: Readonly<Record<string, readonly (readonly [string, string])[]>> = {
  benchlens: [
    ['Write a first profile', 'new first-run'],
    ['Run it and show the result', 'run first-run.vdb'],
    ['Show the options of one command', 'run --help'],
  ],
  new: [
    ['List the templates', 'new'],
    ['Write oltp.vdb, with 4 GiB of data in /mnt/test', 'new oltp --place /mnt/test --size 4g'],
    ['Imitate the load that a device has now', 'new --observe /dev/nvme0n1 --seconds 60'],
  ],
  check: [['Find the mistakes in two profiles', 'check oltp.vdb randread.fio']],
  plan: [['See what a profile would do, and for how long', 'plan oltp.vdb']],
  run: [
    ['Try each point for two seconds', 'run oltp.vdb --smoke'],
    ['Measure three times, and label the result', 'run oltp.vdb --repeat 3 --label before'],
    ['Run on another machine', 'run oltp.vdb --target lab1'],
  ],
  ab: [
    [
      'Compare two folders, for a profile that uses $dir',
      'ab oltp.vdb --side old:dir=/mnt/old --side new:dir=/mnt/new',
    ],
    ['Compare two machines', 'ab oltp.vdb --side-target A:lab1 --side-target B:lab2'],
  ],
  export: [['Write a job file that fio can run alone', 'export oltp.vdb --out oltp.fio']],
  attach: [['Follow the run again after the terminal was closed', 'attach']],
  cancel: [['Stop the only run that is in progress', 'cancel']],
  resume: [['Finish a run, with an id from "benchlens results"', 'resume ID']],
  doctor: [
    ['Check this machine', 'doctor --target local'],
    ['Check a target from benchlens.json', 'doctor --target lab1'],
  ],
  scratch: [
    ['List the scratch data', 'scratch'],
    ['Delete it, after a question', 'scratch --remove'],
  ],
  results: [['List the results of one profile', 'results oltp.vdb']],
  label: [['Label two results, with ids from "benchlens results"', 'label "firmware B" ID1 ID2']],
  import: [['Store the output of fio --output-format=json', 'import hdd.json --label hdd']],
  compare: [
    ['Compare the results that have these labels', 'compare before after'],
    [
      'Fail unless "nightly" is at most 5% worse than the 10 results before it',
      'compare last:10 nightly --fail-on-regression 5',
    ],
  ],
  history: [['See whether the results of a profile have changed', 'history oltp.vdb']],
  prune: [
    ['List the results that are older than 90 days', 'prune --older-than 90d'],
    ['Delete all but the latest 20 of each profile', 'prune --keep 20 --remove'],
  ],
  report: [
    ['Write the latest result as a web page', 'report --out latest.html'],
    ['Write a comparison of two labels as Markdown', 'report before after --out change.md'],
  ],
  lsp: [['Use this as the server command in your editor', 'lsp --stdio']],
};

export function examplesText(command: string): string {
  const examples = EXAMPLES[command] ?? [];
  const entries = examples.map(([purpose, words]) => `  # ${purpose}\n  benchlens ${words}`);
  return `\n${examples.length === 1 ? 'Example' : 'Examples'}:\n${entries.join('\n\n')}`;
}
