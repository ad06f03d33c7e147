import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import type { Keyword } from '../keyword';
import { installFolder, mountCommands } from '../types/general';
import { number, numberList } from '../types/numeric';
import { word } from '../types/textual';

export const HD: readonly Keyword[] = [
  {
    name: 'system',
    type: word('a host name or address'),
    byDefault: 'the label',
    doc: 'The machine that this label stands for. A named host does not inherit it from `hd=default`.',
  },
  {
    name: 'master',
    type: { ...word('a host name or address'), offers: [{ word: 'hostname' }] },
    byDefault: "the master's address",
    since: LATEST_VERSION,
    incidental: true,
    doc: "The address that this host's workers connect back to. The value `hostname` uses the output of that command.",
  },
  {
    name: 'vdbench',
    type: installFolder,
    byDefault: 'as on the master',
    incidental: true,
    doc: 'Where Vdbench is installed on this host.',
  },
  {
    name: 'shell',
    type: {
      ...word('ssh, rsh or vdbench'),
      offers: [{ word: 'ssh' }, { word: 'rsh' }, { word: 'vdbench', doc: "Vdbench's own daemon." }],
    },
    initial: 'rsh',
    incidental: true,
    doc: 'The program that starts workers on this host.',
  },
  { name: 'user', type: word('a login name'), incidental: true, doc: 'The login for ssh or rsh.' },
  {
    name: 'jvms',
    type: number('count', { min: 1, sensibleMax: 1000 }),
    byDefault: '1, and up to 8 for fast raw runs',
    doc: 'How many worker processes run on this host.',
  },
  {
    name: 'clients',
    type: number('count'),
    doc: 'Replaces the host with this many copies, labelled `LABEL_cl0`, `LABEL_cl1` and so on.',
  },
  {
    name: 'mount',
    type: mountCommands,
    doc: 'Mount commands to execute before the run. A mount point in use is **unmounted by force** first.',
  },
];

export const RG: readonly Keyword[] = [
  {
    name: 'devices',
    type: numberList('count'),
    repeats: 'add',
    doc: 'The traced devices that this group replays.',
  },
];
