import { setTimeout as sleep } from 'node:timers/promises';
import { CompletionItem, CompletionItemKind, CompletionList, languages, Range } from 'vscode';
import type { Disposable } from 'vscode';
import { listed, shortened, sizeText } from '#common/words';
import { ageText } from '#report/figures';
import { stateText } from '#report/text/probe';
import type { BlockDevice } from '#run/targets/target';
import { diskPathOf } from '../paths';
import type { Services } from '../services';

const BEFORE_CURSOR = /^\s*(?![#*/])(?:\S*,)?lun?=([^\s,"]*)$/i;
const AFTER_CURSOR = /^[^\s,"]*/;
const DEVICE_START = /^(\/(d|de|dev(\/.*)?)?)?$/;

/** How long the list waits for a new probe. After that it shows the last one, with its age. */
const PROBE_WAIT_MS = 2000;
const OLD_MS = 60_000;

/** Completes `lun=` from the block devices of the attached target. */
export function completeDevices({ targets }: Services): Disposable {
  return languages.registerCompletionItemProvider(
    'vdbench',
    {
      async provideCompletionItems(document, position) {
        const { text } = document.lineAt(position);
        const typed = BEFORE_CURSOR.exec(text.slice(0, position.character))?.[1];
        const path = diskPathOf(document.uri);
        const { address, problem } = targets.attachedTo(path) ?? {};
        if (typed === undefined || !address) return undefined;
        if (!DEVICE_START.test(typed)) return new CompletionList([], true);
        const updating = targets.update(address, 'urgent');
        if (problem === undefined) await Promise.race([updating, sleep(PROBE_WAIT_MS)]);
        const { probe, probedAt = 0 } = targets.attachedTo(path) ?? {};
        if (!probe) return new CompletionList([], true);
        const isOld = Date.now() - probedAt >= OLD_MS;
        const age = isOld ? ` (${ageText(new Date(probedAt).toISOString(), Date.now())})` : '';
        const rest = AFTER_CURSOR.exec(text.slice(position.character))?.[0] ?? '';
        const range = new Range(
          position.translate(0, -typed.length),
          position.translate(0, rest.length),
        );
        const items = probe.devices.map((device) => deviceItem(device, address.name, range, age));
        return new CompletionList(filterDevices(items, typed, rest, range), true);
      },
    },
    '=',
    '/',
  );
}

/** A disk is never the first offer, and `d1` does not match `/dev/loop1`. */
function filterDevices(
  items: CompletionItem[],
  typed: string,
  rest: string,
  range: Range,
): CompletionItem[] {
  if (typed === '') return items.map((item) => Object.assign(item, { filterText: ' ' }));
  const asTyped = new CompletionItem(
    { label: typed + rest, description: 'as typed' },
    CompletionItemKind.Text,
  );
  return [Object.assign(asTyped, { range, filterText: typed, sortText: '0' }), ...items];
}

function deviceItem(
  device: BlockDevice,
  target: string,
  range: Range,
  age: string,
): CompletionItem {
  const { path, size, model, serial, uses } = device;
  const isFree = uses.length === 0;
  const label = {
    label: path,
    detail: ` ${stateText(device)}${age} ${sizeText(size)}`,
    description: shortened(model ?? '', 20),
  };
  const item = new CompletionItem(label, CompletionItemKind.File);
  item.range = range;
  // After the server's files and folders, which it numbers.
  item.sortText = `z${isFree ? 0 : 1}${path}`;
  item.documentation = [
    `${model ?? 'A device'} on ${target}, serial ${serial ?? 'unknown'}.`,
    isFree
      ? 'BenchLens saw nothing that uses it, but it may still hold data.'
      : `In use: ${listed(uses)}.`,
  ].join('\n');
  return item;
}
