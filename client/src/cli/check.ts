import { resolve } from 'node:path';
import { configurationFindings } from '#common/configuration';
import { detectByName } from '#common/languages';
import type { Span } from '#common/span';
import { counted } from '#common/words';
import { EXIT, diagnosticText, CommandError, print, printJson } from './command';
import type { ProfileOptions, Diagnostic } from './command';
import { openProfile } from './profile';

interface Checked {
  readonly file: string;
  readonly language: string | null;
  readonly diagnostics: readonly (Diagnostic & { readonly origin?: Span })[];
  readonly status: number;
}

export async function check(files: readonly string[], options: ProfileOptions): Promise<number> {
  const checked: Checked[] = [];
  for (const file of files) checked.push(await checkOne(file, options));
  if (options.format === 'json') printJson(checked.map(asJson));
  else printText(checked);
  return Math.max(...checked.map(({ status }) => status));
}

async function checkOne(file: string, options: ProfileOptions): Promise<Checked> {
  try {
    const opened = await openProfile(file, options);
    const { language, configured } = opened;
    const disabled = [
      ...(configured.configuration.disabledFindings ?? []),
      ...(options.disable ?? []),
    ];
    const diagnostics = [
      ...configurationFindings(configured, resolve(file), disabled),
      ...opened.findings(disabled),
    ];
    const hasErrors = diagnostics.some(({ severity }) => severity === 'error');
    return { file, language, diagnostics, status: hasErrors ? EXIT.failure : EXIT.success };
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    const language = options.language ?? detectByName(file) ?? null;
    return { file, language, diagnostics: error.diagnostics, status: error.status };
  }
}

function asJson({ file, language, diagnostics }: Checked): object {
  const entries = diagnostics.map(({ severity, code, message, span, origin }) => {
    const { line, column, endLine, endColumn } = span ?? {};
    return { severity, code, message, line, column, endLine, endColumn, origin };
  });
  return { file, language, diagnostics: entries };
}

function printText(checked: readonly Checked[]): void {
  const all = checked.flatMap(({ diagnostics }) => diagnostics);
  for (const diagnostic of all) print(diagnosticText(diagnostic));
  const total = (severity: string): string =>
    counted(all.filter((diagnostic) => diagnostic.severity === severity).length, severity);
  print(`${counted(checked.length, 'file')} checked: ${total('error')}, ${total('warning')}.`);
}
