// From a point to the rd that it measured.
import { existsSync } from 'node:fs';
import { Location, Range, Uri, ViewColumn, window, workspace } from 'vscode';
import type { Plan } from '#common/plan';
import type { Point } from '#common/record';
import { adapterFor, listRunnable } from '#languages';
import type { PointRun } from '#results/compare/pairs';
import type { Store } from '#results/store';
import { listKeptProfiles } from '#results/store/recordFiles';
import { diskPathOf, rangeOf, uriOf } from '../paths';
import type { OpenProfile, Profiles } from '../profiles';

/** The focus stays in the panel, so that the keyboard can go on to the next point. */
export async function goToRd(
  run: PointRun,
  profiles: Profiles,
  { store, besides }: { store: Store; besides: ViewColumn | undefined },
): Promise<void> {
  const found =
    (await findInOwnProfile(run, profiles, store)) ??
    findInOpenProfile(run, profiles) ??
    (await findInKeptProfile(run, store));
  if (!found) {
    window.setStatusBarMessage(
      'BenchLens: the profile that defines this point was not found.',
      5000,
    );
    return;
  }
  const visible = window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === found.uri.toString(),
  );
  const other = besides === ViewColumn.One ? ViewColumn.Two : ViewColumn.One;
  await window.showTextDocument(found.uri, {
    viewColumn: visible?.viewColumn ?? other,
    selection: found.range,
    preserveFocus: true,
  });
}

async function findInOwnProfile(
  { record, point }: PointRun,
  profiles: Profiles,
  store: Store,
): Promise<Location | undefined> {
  if (record.imported) return undefined;
  const path = store.profilePath(record);
  try {
    const document =
      workspace.textDocuments.find(({ uri }) => diskPathOf(uri) === path) ??
      (existsSync(path) ? await workspace.openTextDocument(Uri.file(path)) : undefined);
    if (!document) return undefined;
    const known = profiles.get(document);
    const plan = known?.plan ?? (await profiles.plan(document)).plan;
    const profile = { plan, places: known?.places };
    return findPlace(profile, point.rd) ?? findPlace(profile, findDefinition(plan, point));
  } catch {
    // The file is no longer a profile. The caller falls back on the record's copy.
    return undefined;
  }
}

/** An import belongs to whichever profile does the same. */
function findInOpenProfile({ point }: PointRun, profiles: Profiles): Location | undefined {
  return workspace.textDocuments
    .flatMap((document) => profiles.get(document) ?? [])
    .map((profile) => findPlace(profile, findDefinition(profile.plan, point)))
    .find((found) => found !== undefined);
}

async function findInKeptProfile(
  { record, point }: PointRun,
  store: Store,
): Promise<Location | undefined> {
  const wanted = adapterFor(record)
    .definitionTitle(point.rd ?? point.name)
    .toLowerCase();
  for (const { path } of listKeptProfiles(store.folderOf(record.id))) {
    const document = await workspace.openTextDocument(Uri.file(path));
    const lines = document.getText().toLowerCase().split(/\r?\n/);
    const line = lines.findIndex((text) => text.trim().split(/[,\s]/)[0] === wanted);
    if (line >= 0) return new Location(document.uri, new Range(line, 0, line, wanted.length));
  }
  return undefined;
}

function findDefinition(plan: Plan | undefined, { fingerprint }: Point): string | undefined {
  return plan?.runs.find((run) => run.fingerprint === fingerprint)?.definition;
}

function findPlace(
  { plan, places }: Partial<Pick<OpenProfile, 'plan' | 'places'>>,
  name: string | undefined,
): Location | undefined {
  const place = plan && listRunnable(plan, places).find((candidate) => candidate.name === name);
  return place && new Location(uriOf(place.span.file), rangeOf(place.span));
}
