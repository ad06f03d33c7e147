// The user's choices in a panel, which outlast a reload of the window.
import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';

export interface Memory {
  // oxlint-disable-next-line typescript/no-explicit-any
  readonly choices: Record<string, any>;
  readonly save: () => void;
}

/** A saved report keeps its choices only while it is open. */
export const MemoryContext = createContext<Memory>({ choices: {}, save() {} });

/** Like `useState`. `name` is unique on the page, and the value is plain JSON. */
export function useRemembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const memory = useContext(MemoryContext);
  const [value, setValue] = useState<T>(memory.choices[name] ?? initial);
  const remember = (chosen: T): void => {
    setValue(chosen);
    memory.choices[name] = chosen;
    memory.save();
  };
  return [value, remember];
}
