// What the pre-flight must know of the paths that fio opens by their names.
import { uniqueBy } from '#common/lists';
import type { FileEffect, FioFile, Plan } from '#common/plan';
import type { NamedFile, PlannedRun } from '../adapter';

const REMEDY = 'To let fio create it, give the job a size=, and remove allow_file_create=0.';

/** Logs and dumps are sent to the record, so a run never touches the paths that the plan has for them. */
const ROLES: Partial<Record<FioFile['role'], NamedFile['role']>> = {
  data: 'data',
  tree: 'folder',
  memory: 'side',
  state: 'side',
  output: 'side',
};

export function listNamedFiles(plan: Plan, runs: readonly PlannedRun[]): NamedFile[] {
  const positions = new Map(plan.runs.map((run, index) => [run, index]));
  const places = new Map(plan.places.map((place) => [`${place.section} ${place.name}`, place]));
  const positionOf = (run: PlannedRun): number => run.planned ?? positions.get(run) ?? NaN;
  return uniqueBy(runs, (run) => String(positionOf(run))).flatMap((run) =>
    (plan.fio?.runs[positionOf(run)]?.jobs ?? []).flatMap(({ name, files }, index) => {
      const { filesize, size } = places.get(`job ${name}`)?.settings ?? {};
      const isDirect = run.parameters.jobs?.[index]?.direct;
      return files.flatMap(({ path, role: own, effects, bytes, option, span }): NamedFile[] => {
        const has = (...wanted: FileEffect[]): boolean =>
          wanted.some((one) => effects.includes(one));
        const role = ROLES[own];
        if (!role || (role === 'side' && !has('create'))) return [];
        return [
          {
            path,
            role,
            isWritten: has('write', 'trim', 'overwrite', 'grow'),
            isCreated: has('layout', 'create'),
            bytes: has('layout', 'write') ? bytes : undefined,
            isLostAtAnyLength: has('delete') || (has('layout') && bytes === undefined),
            makesFolders: option === 'filename_format',
            isBuffered: role === 'data' && !isDirect && has('read', 'write'),
            remedyIfMissing: REMEDY,
            span,
            sizeSpan: filesize ?? size ?? span,
          },
        ];
      });
    }),
  );
}
