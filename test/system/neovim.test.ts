// The manual's lines for Neovim, in Neovim.
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { bench, BENCHLENS } from '#test/support/cli';
import { describeNeeding, ROOT } from '#test/support/needs';
import { profile } from '#test/support/profiles';

const HOME = join(homedir(), '.cache', 'benchlens', 'nvim-0.11');
const NVIM = join(HOME, 'bin', 'nvim');
const neovim = {
  isThere: existsSync(NVIM),
  what: 'Neovim 0.11',
  install: `micromamba create -y -p ${HOME} -c conda-forge nvim=0.11`,
};

const SESSION = `
local function findings(file)
  vim.cmd.edit(file)
  vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end)
  return vim.tbl_map(function(found) return found.code end, vim.diagnostic.get(0))
end
local function ask(method, line, character)
  local at = { line = line, character = character }
  local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = at }
  return select(2, next(vim.lsp.buf_request_sync(0, method, place, 60000))).result
end
local seen = { molpro = findings('a.inp'), vdbench = findings('a.vdb') }
seen.hover = ask('textDocument/hover', 0, 8).contents.value
seen.completion = ask('textDocument/completion', 1, 17)
io.stdout:write(vim.json.encode(seen))
vim.cmd('qall!')`;

describeNeeding(neovim, 'Neovim', () => {
  it('gets findings, hovers and completions with the set-up in the manual', async () => {
    const manual = readFileSync(join(ROOT, 'docs', 'editing.md'), 'utf8');
    const place = bench({
      'init.lua': /```lua\n([^]*?)```/.exec(manual)[1],
      'session.lua': SESSION,
      'a.vdb': profile({ wd: 'seekpc' }),
      'a.inp': '***,test\nmemory,32,m\n!io_test lenght=1g\niotest\n',
    });
    mkdirSync(place.path('bin'));
    symlinkSync(BENCHLENS, place.path('bin/benchlens'));
    const { stdout } = await execa(NVIM, ['--headless', '-u', 'init.lua', '-S', 'session.lua'], {
      cwd: place.folder,
      stdin: 'ignore',
      timeout: 100_000,
      env: { HOME: place.top, PATH: [place.path('bin'), process.env.PATH].join(delimiter) },
    });
    const { molpro, vdbench, hover, completion } = JSON.parse(stdout);
    expect([molpro.length, vdbench.length].every((count) => count > 0)).toBe(true);
    expect(hover).toMatch(/lun/);
    expect((completion.items ?? completion).map(({ label }) => label)).toContain('seekpct');
  });
});
