// The server's one entry point, for the command line. Importing it loads no parser.
export { loadLanguage, planOfText } from './languages';
export { listVisibleFindings } from './languages/shared/suppression';

/** Serves the Language Server Protocol on standard input and output. */
export async function startLanguageServer(): Promise<void> {
  await import('./lsp/server');
}
