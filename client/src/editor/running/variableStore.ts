import type { Memento, SecretStorage } from 'vscode';
import pLimit from 'p-limit';
import { Secrets } from '#common/secrets';

export type VariableValues = Readonly<Record<string, string>>;

/** Each is followed by a profile's URI. */
const PLAIN = 'variables ';
const SECRET = 'secretVariables ';

/**
 * The values that the user has typed in, by the URI of their profile. Secret ones are in the
 * editor's secret storage. That cannot be listed, so the workspace's state has their names.
 */
export class VariableStore {
  readonly #memory: Memento;
  readonly #storage: SecretStorage;
  /** The secret values that were last read or written. */
  readonly #secrets = new Map<string, VariableValues>();
  /** One operation at a time, so that a plan that is asked for during a rename waits for the values. */
  readonly #enqueue = pLimit(1);

  constructor(memory: Memento, storage: SecretStorage) {
    this.#memory = memory;
    this.#storage = storage;
    // What cannot be moved now stays where it is, and is tried again when its profile is planned.
    for (const uri of this.#listUris()) this.protect(uri, []).catch(() => undefined);
  }

  /** Its secret values are those of the last `load`. */
  get(uri: string): VariableValues {
    return { ...this.#memory.get(PLAIN + uri, {}), ...this.#secrets.get(uri) };
  }

  isSecret(uri: string, name: string): boolean {
    return this.#secretNames(uri).includes(name);
  }

  /** A secret storage that is locked counts as empty, so the user is asked. */
  load(uri: string): Promise<VariableValues> {
    return this.#enqueue(async () => {
      await this.#read(uri).catch(() => undefined);
      return this.get(uri);
    });
  }

  /** Changes some values and keeps the others. `secretNames` are secret by their place. */
  set(uri: string, changed: VariableValues, secretNames: readonly string[]): Promise<void> {
    return this.#enqueue(async () => {
      await this.#read(uri);
      const kept = this.#secretNames(uri).filter((name) => !(name in changed));
      await this.#write(uri, { ...this.get(uri), ...changed }, [...secretNames, ...kept]);
    });
  }

  /** Moves the secret values that the workspace's state holds in clear to the secret storage. */
  protect(uri: string, secretNames: readonly string[]): Promise<void> {
    return this.#enqueue(async () => {
      const plain = Object.entries(this.#memory.get<VariableValues>(PLAIN + uri, {}));
      if (!plain.some((entry) => holdsSecret(entry, secretNames))) return;
      await this.#read(uri);
      await this.#write(uri, this.get(uri), [...secretNames, ...this.#secretNames(uri)]);
    });
  }

  /** The values go along with a file, or with each file of a folder. */
  rename(from: string, to: string): Promise<void> {
    return this.#enqueue(async () => {
      for (const uri of this.#listUris()) {
        if (uri !== from && !uri.startsWith(`${from}/`)) continue;
        await this.#read(uri);
        await this.#write(to + uri.slice(from.length), this.get(uri), this.#secretNames(uri));
        await this.#write(uri, {}, []);
      }
    });
  }

  async #read(uri: string): Promise<void> {
    const hasSecrets = this.#secretNames(uri).length > 0;
    const stored = hasSecrets ? await this.#storage.get(SECRET + uri) : undefined;
    this.#secrets.set(uri, JSON.parse(stored ?? '{}'));
  }

  /** The secret storage is written first, so that its failure loses no value. */
  async #write(
    uri: string,
    variables: VariableValues,
    secretNames: readonly string[],
  ): Promise<void> {
    const before = this.#secretNames(uri);
    const all = Object.entries(variables);
    const secret = all.filter((entry) => holdsSecret(entry, secretNames));
    const plain = all.filter((entry) => !secret.includes(entry));
    const names = secret.map(([name]) => name);
    const values = Object.fromEntries(secret);
    if (names.length > 0) await this.#storage.store(SECRET + uri, JSON.stringify(values));
    else if (before.length > 0) await this.#storage.delete(SECRET + uri);
    this.#secrets.set(uri, values);
    await this.#memory.update(SECRET + uri, names.length > 0 ? names : undefined);
    await this.#memory.update(
      PLAIN + uri,
      plain.length > 0 ? Object.fromEntries(plain) : undefined,
    );
  }

  #secretNames(uri: string): readonly string[] {
    return this.#memory.get(SECRET + uri, []);
  }

  #listUris(): Set<string> {
    const uris = this.#memory.keys().flatMap((key) => {
      const prefix = [PLAIN, SECRET].find((candidate) => key.startsWith(candidate));
      return prefix === undefined ? [] : key.slice(prefix.length);
    });
    return new Set(uris);
  }
}

function holdsSecret([name, value]: [string, string], secretNames: readonly string[]): boolean {
  return (
    secretNames.includes(name) || new Secrets().hideVariables({ [name]: value })[name] !== value
  );
}
