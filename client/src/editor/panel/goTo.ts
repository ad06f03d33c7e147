// From a point to the rd that it measured.
import { existsSync } from 'node:fs';
import { Location, Range, Uri, ViewColumn, window, workspace } from 'vscode';
import type { Plan } from '#common/plan';
import { adapterFor, listRunnable } from '#languages';
import { keptProfilesOf } from '#report/model/material';
import type { Run } from '#results/compare/pairs';
import type { Store } from '#results/store';
import { diskPathOf, rangeOf, uriOf } from '../places';
import type { Profiles } from '../profiles';

/** The focus stays in the panel, so that the keyboard can go on to the next point. */
export async function goToRd(
  run: Run,
  profiles: Profiles,
  { store, besides }: { store: Store; besides: ViewColumn | undefined },
): Promise<void> {
  const found =
    (await inOwnProfile(run, profiles, store)) ??
    inOpenProfile(run, profiles) ??
    (await inKeptProfile(run, store));
  if (!found) {
    window.setStatusBarMessage('BenchLens: no profile is known to have this point.', 5000);
    return;
  }
  const showing = window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === found.uri.toString(),
  );
  const other = besides === ViewColumn.One ? ViewColumn.Two : ViewColumn.One;
  await window.showTextDocument(found.uri, {
    viewColumn: showing?.viewColumn ?? other,
    selection: found.range,
    preserveFocus: true,
  });
}

async function inOwnProfile(
  { record, point }: Run,
  profiles: Profiles,
  store: Store,
): Promise<Location | undefined> {
  if (record.imported) return undefined;
  const path = store.pathOf(record);
  try {
    const document =
      workspace.textDocuments.find(({ uri }) => diskPathOf(uri) === path) ??
      (existsSync(path) ? await workspace.openTextDocument(Uri.file(path)) : undefined);
    if (!document) return undefined;
    const known = profiles.get(document);
    const plan = known?.plan ?? (await profiles.plan(document)).plan;
    const places = plan ? listRunnable(plan, known?.places) : [];
    return (
      placeNamed(places, point.rd) ?? placeNamed(places, definitionOf(plan, point.fingerprint))
    );
  } catch {
    // It is no profile any longer, but the record has it as it was.
    return undefined;
  }
}

/** An import belongs to whichever profile does the same. */
function inOpenProfile({ point }: Run, profiles: Profiles): Location | undefined {
  return workspace.textDocuments
    .flatMap((document) => profiles.get(document) ?? [])
    .map(({ plan, places }) =>
      placeNamed(plan ? listRunnable(plan, places) : [], definitionOf(plan, point.fingerprint)),
    )
    .find((found) => found !== undefined);
}

async function inKeptProfile({ record, point }: Run, store: Store): Promise<Location | undefined> {
  const wanted = adapterFor(record)
    .definitionTitle(point.rd ?? point.name)
    .toLowerCase();
  for (const { path } of keptProfilesOf(store, record.id)) {
    const document = await workspace.openTextDocument(Uri.file(path));
    const lines = document.getText().toLowerCase().split(/\r?\n/);
    const line = lines.findIndex((text) => text.trim().split(/[,\s]/)[0] === wanted);
    if (line >= 0) return new Location(document.uri, new Range(line, 0, line, wanted.length));
  }
  return undefined;
}

function definitionOf(plan: Plan | undefined, fingerprint: string): string | undefined {
  return plan?.runs.find((run) => run.fingerprint === fingerprint)?.definition;
}

function placeNamed(places: Plan['places'], name: string | undefined): Location | undefined {
  const place = places.find((candidate) => candidate.name === name);
  return place && new Location(uriOf(place.span.file), rangeOf(place.span));
}
