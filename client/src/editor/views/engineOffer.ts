// The click that runs an rd again with the engine that a quality warning names.
import type { Command } from 'vscode';
import { markdownText } from '#common/words';
import type { RdResult } from '#results/match';
import { engineTitle } from '#results/tools';
import { diskPathOf } from '../paths';
import type { OpenProfile } from '../profiles';
import type { Services } from '../services';

export const RUN_RD = 'benchlens.runRd';

/** Absent where the result says nothing of the text and the target that a click would run. */
export function offerEngine(
  engine: string,
  { rd, lead, changes }: RdResult,
  { document: { uri } }: OpenProfile,
  { targets }: Services,
): Command | undefined {
  const attached = targets.attachedTo(diskPathOf(uri))?.address?.name;
  if (changes || attached !== lead.record.target) return undefined;
  const title = `Run with ${engineTitle(engine)}`;
  return { title, command: RUN_RD, arguments: [uri.toString(), rd, engine] };
}

export function commandLink({ title, command, arguments: parameters }: Command): string {
  // A bracket in a file's name would end the link.
  const query = encodeURIComponent(JSON.stringify(parameters)).replace(/[()]/g, (bracket) =>
    bracket === '(' ? '%28' : '%29',
  );
  return `[${markdownText(title)}](command:${command}?${query})`;
}
