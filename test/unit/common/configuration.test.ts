import { expect, it } from 'vitest';
import { loadConfiguration } from '#common/configuration';
import { parseConfiguration } from '#common/configuration/schema';
import { disk } from '#common/files/disk';
import { bench } from '#test/support/cli';

it.each([
  ['a missing comma', '{\r\n"variables": {}\r\n"targets": {}\r\n}', 3],
  ['a wrong type', '{\n// the lab\n"targets": {},\n"defaultTarget": 7\n}', 4],
  ['a missing setting', '{\n"targets": {\n"a.b": {\n"kind": "ssh"\n}}}', 3],
  ['a misspelt key', '{\n"targets": {\n"a.b": {\n"kind": "local",\n"workdir": "x"\n}}}', 5],
])('benchlens.json with %s gives the line of the problem', async (_, text, line) => {
  const place = bench({ 'benchlens.json': text });
  const { problemSpan } = await loadConfiguration(place.path('p.vdb'), disk);
  expect(problemSpan).toMatchObject({ file: place.path('benchlens.json'), line });
});

const target = (settings: string) => `{ "targets": { "lab": ${settings} } }`;
const KINDS = '"kind" in targets.lab must be "local", "ssh", "exec" or "slurm".';
const OBJECT = 'an object in braces, such as { "name": … }';

it.each([
  [target('{ "kind": "shh" }'), KINDS],
  [target('{ "host": "a" }'), KINDS],
  [target('"ssh"'), '"lab" in targets must be an object with a kind, such as { "kind": "local" }.'],
  [target('{ "kind": "ssh" }'), '"host" in targets.lab is missing. Add it.'],
  [target('{ "kind": "ssh", "host": "" }'), '"host" in targets.lab cannot be empty.'],
  [
    target('{ "kind": "slurm", "port": "22" }'),
    '"port" in targets.lab must be a number without quotes.',
  ],
  [target('{ "kind": "slurm", "port": 2.5 }'), '"port" in targets.lab must be a whole number.'],
  [target('{ "kind": "slurm", "port": 0 }'), '"port" in targets.lab must be at least 1.'],
  [target('{ "kind": "slurm", "port": 70000 }'), '"port" in targets.lab must be at most 65535.'],
  [
    target('{ "kind": "slurm", "sudo": true }'),
    '"sudo" in targets.lab must be removed, because a batch job cannot use sudo.',
  ],
  [
    target('{ "kind": "local", "sudo": "yes" }'),
    '"sudo" in targets.lab must be true or false, without quotes.',
  ],
  [
    target('{ "kind": "local", "fioInterface": "aio" }'),
    '"fioInterface" in targets.lab must be "auto", "libaio" or "threads".',
  ],
  [
    target('{ "kind": "local", "molproArgs": ["-n", 4] }'),
    'Entry 2 of "molproArgs" in targets.lab must be text in double quotes.',
  ],
  [
    target('{ "kind": "local", "hosts": { "a": null } }'),
    `"a" in targets.lab.hosts must be ${OBJECT}.`,
  ],
  [
    target('{ "kind": "exec", "command": "docker exec" }'),
    '"command" in targets.lab must be a list in square brackets, such as ["a", "b"].',
  ],
  [target('{ "kind": "exec", "command": [] }'), '"command" in targets.lab cannot be empty.'],
  ['[]', `The whole file must be ${OBJECT}.`],
  ['{ "targets": [] }', `"targets" must be ${OBJECT}.`],
  [
    '{ "variables": { "a": true } }',
    '"a" in variables must be text in double quotes, or a number.',
  ],
  ['{ "variables": { "": "x" } }', '"" in variables needs a name.'],
  ['{ "fioVersion": 3.33 }', '"fioVersion" must be a version in double quotes, such as "3.33".'],
  ['{ "fioVersion": "new" }', '"fioVersion" must be a version in double quotes, such as "3.33".'],
  ['{ "vdbenchVersion": "5" }', '"vdbenchVersion" must be "5.04.05", "5.04.06" or "5.04.07".'],
  ["{ 'a': 1 }", 'line 1 is not valid JSON. Put each name and each text value in double quotes.'],
  [
    '{ "a": 1\n"b": 2 }',
    'line 2 is not valid JSON. A comma is missing on this line or at the end of the line before it.',
  ],
  ['{ "a": 1', 'line 1 is not valid JSON. A closing } is missing.'],
  ['{ "a": "b }', 'line 1 is not valid JSON. A closing double quote is missing.'],
])('%s is refused in plain words', (text, message) => {
  expect(parseConfiguration(text)).toHaveProperty('message', message);
});
