import { CompletionItem, CompletionItemKind, CompletionList, languages, Range } from 'vscode';
import type { Disposable } from 'vscode';
import { listed, shortened, sizeText } from '#common/words';
import { stateText } from '#report/text/probe';
import type { BlockDevice } from '#run/targets/target';
import { diskPathOf } from '../paths';
import type { Services } from '../services';

const BEFORE_CURSOR = /^\s*(?![#*/])(?:\S*,)?lun?=([^\s,"]*)$/i;
const AFTER_CURSOR = /^[^\s,"]*/;

/** Completes `lun=` from the block devices of the attached target. */
export function completeDevices({ targets }: Services): Disposable {
  return languages.registerCompletionItemProvider(
    'vdbench',
    {
      provideCompletionItems(document, position) {
        const { text } = document.lineAt(position);
        const typed = BEFORE_CURSOR.exec(text.slice(0, position.character))?.[1];
        const { probe, address } = targets.attachedTo(diskPathOf(document.uri)) ?? {};
        if (typed === undefined || !probe || !address) return undefined;
        const rest = AFTER_CURSOR.exec(text.slice(position.character))?.[0] ?? '';
        const range = new Range(
          position.translate(0, -typed.length),
          position.translate(0, rest.length),
        );
        const items = probe.devices.map((device) => deviceItem(device, address.name, range));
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
  if (!/^\/(d|de|dev(\/.*)?)?$/.test(typed)) return [];
  const asTyped = new CompletionItem(
    { label: typed + rest, description: 'as typed' },
    CompletionItemKind.Text,
  );
  return [Object.assign(asTyped, { range, filterText: typed, sortText: '0' }), ...items];
}

function deviceItem(device: BlockDevice, target: string, range: Range): CompletionItem {
  const { path, size, model, serial, uses } = device;
  const isFree = uses.length === 0;
  const label = {
    label: path,
    detail: ` ${stateText(device)} ${sizeText(size)}`,
    description: shortened(model ?? '', 20),
  };
  const item = new CompletionItem(label, CompletionItemKind.File);
  item.range = range;
  // After the server's files and folders, which it numbers.
  item.sortText = `z${isFree ? 0 : 1}${path}`;
  item.documentation = [
    `${model ?? 'A device'} on ${target}, serial ${serial ?? 'unknown'}.`,
    isFree ? 'No use of it was seen, but it may hold data.' : `In use: ${listed(uses)}.`,
  ].join('\n');
  return item;
}
