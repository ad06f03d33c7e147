import { URI } from 'vscode-uri';

/** Translates between URIs and paths, giving each document back the URI that its editor sent. */
export class Paths {
  readonly #uris = new Map<string, string>();
  readonly #paths = new Map<string, string>();

  pathOf(uri: string): string {
    const known = this.#paths.get(uri);
    if (known !== undefined) return known;
    const parsed = URI.parse(uri);
    // A document with no file, such as an untitled one, has its URI as its path.
    const path = parsed.scheme === 'file' ? parsed.fsPath : uri;
    this.#paths.set(uri, path);
    this.#uris.set(path, uri);
    return path;
  }

  uriOf(path: string): string {
    return this.#uris.get(path) ?? URI.file(path).toString();
  }
}
