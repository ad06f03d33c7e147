import type { ExtensionContext } from 'vscode';

export async function newProfile(_context: ExtensionContext): Promise<void> {}
