import { describe, expect, it } from 'vitest';
import { VariableStore } from '#editor/running/variableStore';

const URI = 'file:///w/a/p.vdb';
const TYPED = {
  size: '4g',
  password: 'Given7word',
  p: 'Placed7word',
  login: 'go --token Inner7word',
};

/** The editor's two stores, with the values as release 0.2.0 kept them. */
function editor({ isLocked = false } = {}) {
  const state = new Map<string, unknown>([[`variables ${URI}`, TYPED]]);
  const secrets = new Map();
  const memory = {
    keys: () => [...state.keys()],
    get: (key, fallback?) => state.get(key) ?? fallback,
    update: async (key, value) => {
      if (value === undefined) state.delete(key);
      else state.set(key, value);
    },
  };
  const storage = {
    get: async (key) => secrets.get(key),
    delete: async (key) => void secrets.delete(key),
    store: async (key, value) => {
      if (isLocked) throw new Error('The keyring is locked.');
      secrets.set(key, value);
    },
  };
  return { state, secrets, start: () => new VariableStore(memory, storage) };
}

describe('The variables that a user has typed in', () => {
  it('move to the secret storage where they are secret, by name, form or place', async () => {
    const { state, start } = editor();
    const store = start();
    expect(await store.load(URI)).toEqual(TYPED);
    expect(state.get(`variables ${URI}`)).toEqual({ size: '4g', p: 'Placed7word' });
    await store.protect(URI, ['p']);
    expect(JSON.stringify([...state])).not.toContain('7word');
    expect(await start().load(URI)).toEqual(TYPED);
  });

  it('are not lost where the secret storage fails', async () => {
    expect(await editor({ isLocked: true }).start().load(URI)).toEqual(TYPED);
  });

  it('follow a renamed folder, and leave nothing behind', async () => {
    const { state, secrets, start } = editor();
    await start().rename('file:///w/a', 'file:///w/b');
    expect(await start().load('file:///w/b/p.vdb')).toEqual(TYPED);
    expect([...state.keys(), ...secrets.keys()].filter((key) => key.includes(URI))).toEqual([]);
  });
});
