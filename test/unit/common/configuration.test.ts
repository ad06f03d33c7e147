import { expect, it } from 'vitest';
import { loadConfiguration } from '#common/configuration';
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
