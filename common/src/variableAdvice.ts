// How to give a variable a value. A finding has the advice for the command line, until an editor shows it.
const IN_CONFIGURATION = 'Set it under "variables" in benchlens.json';

export const VARIABLE_ADVICE = `${IN_CONFIGURATION}, or with --var NAME=VALUE.`;

/** An editor has no --var. Only BenchLens's own extension has the quick fix. */
export function adviseForEditor(message: string, { hasQuickFix = false } = {}): string {
  const advice = hasQuickFix
    ? ', or use the quick fix "Set value…". Otherwise, Run and Compare in Turns ask for it.'
    : '.';
  return message.replace(VARIABLE_ADVICE, IN_CONFIGURATION + advice);
}
