import type { TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { screened, type Files, type SourceFile } from '#common/source';
import { savedEncoding } from '#common/files/disk';

/** The files as the user sees them: an open document stands in for the one on the disk. */
export class Buffers implements Files {
  readonly #documents: TextDocuments<TextDocument>;
  readonly #paths: Paths;
  readonly #disk: Files;

  constructor(documents: TextDocuments<TextDocument>, paths: Paths, disk: Files) {
    this.#documents = documents;
    this.#paths = paths;
    this.#disk = disk;
  }

  exists(path: string): boolean {
    return this.documentAt(path) !== undefined || this.#disk.exists(path);
  }

  read(path: string): ReturnType<Files['read']> {
    const open = this.documentAt(path);
    return open ? screened(this.sourceOf(open)) : this.#disk.read(path);
  }

  list(folder: string): readonly string[] {
    return this.#disk.list(folder);
  }

  documentAt(path: string): TextDocument | undefined {
    return this.#documents.get(this.#paths.uriOf(path));
  }

  sourceOf(document: TextDocument): SourceFile {
    const path = this.#paths.pathOf(document.uri);
    const text = document.getText();
    // Most editors hide a file's encoding from their servers, so the saved file has to tell.
    if (!text.startsWith('\ufeff')) return { path, text, encoding: savedEncoding(path) };
    // A blank in the mark's place keeps the columns of the first line.
    return { path, text: ` ${text.slice(1)}`, encoding: 'utf-8-bom' };
  }
}

/** Translates between URIs and paths, giving each document back the URI that its editor sent. */
export class Paths {
  readonly #uris = new Map<string, string>();
  readonly #paths = new Map<string, string>();

  pathOf(uri: string): string {
    const known = this.#paths.get(uri);
    if (known !== undefined) return known;
    const parsed = URI.parse(uri);
    // A document with no file, such as an untitled one, goes by its URI.
    const path = parsed.scheme === 'file' ? parsed.fsPath : uri;
    this.#paths.set(uri, path);
    this.#uris.set(path, uri);
    return path;
  }

  uriOf(path: string): string {
    return this.#uris.get(path) ?? URI.file(path).toString();
  }
}
