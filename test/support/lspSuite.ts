import { afterAll, afterEach, expect, onTestFinished } from 'vitest';
import { startEditor } from './lspClient';

/** One server for a file's tests. Each test leaves it with no document open. */
export async function sharedEditor(setUp) {
  const editor = await startEditor(setUp);
  afterEach(() => editor.clear());
  afterAll(() => editor.stop());
  return editor;
}

/** A server for one test alone. */
export async function ownEditor(setUp) {
  const editor = await startEditor(setUp);
  onTestFinished(() => editor.stop());
  return editor;
}

/** For what the server does by itself. The limit only ends a test that has failed. */
export function eventually(look) {
  return expect.poll(look, { timeout: 30_000, interval: 20 });
}
