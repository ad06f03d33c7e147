import type { Connection } from 'vscode-languageserver';
import { configurationFindings } from '#common/configuration';
import type { Finding } from '#common/finding';
import type { Planning } from '#common/plan/plan';
import { PLAN_REQUEST, TEXT_PLAN_REQUEST, type PlanRequest } from '#common/plan/request';
import { adviseForEditor } from '#common/variableAdvice';
import { planOfText } from '../languages';
import { listObstacles } from '../languages/shared/analysis';
import type { FreshAnalysis, Workspace } from './workspace';

type WithheldSecret = Finding & { readonly name: string };

export function servePlans(connection: Connection, workspace: Workspace): void {
  connection.onRequest<Planning | null, void>(PLAN_REQUEST, async (request: PlanRequest) => {
    const { uri, variables = {}, overrides } = request;
    const fresh = await workspace.analyseAfresh(uri, variables, overrides);
    return fresh ? buildPlan(fresh) : null;
  });
  connection.onRequest(
    TEXT_PLAN_REQUEST,
    async ({ text }: { text: string }) => (await planOfText(text)) ?? null,
  );
}

function buildPlan(fresh: FreshAnalysis): Planning {
  const { language, analysis, configured } = fresh;
  const withheld = findWithheldSecrets(fresh);
  // An obstacle leads to the place that has to be corrected.
  const findings = configurationFindings(configured, analysis.root.path).map((finding) => ({
    ...finding,
    span: configured.problemSpan ?? finding.span,
  }));
  const obstacles = listObstacles([...findings, ...withheld]);
  if (obstacles.length > 0)
    return { obstacles, missingVariables: withheld.map(({ name }) => name) };
  const planning = language.buildPlan(analysis);
  if (planning.plan) return planning;
  const reworded = planning.obstacles.map((obstacle) => ({
    ...obstacle,
    message: adviseForEditor(obstacle.message),
  }));
  return { ...planning, obstacles: reworded };
}

/** The secrets that the profile uses and did not get. A run must not go on without them. */
function findWithheldSecrets({ language, analysis, given }: FreshAnalysis): WithheldSecret[] {
  const { model } = analysis;
  return given.secretVariables.flatMap((name) => {
    const span = model && name in given.variables && language.variables?.findUnsetUse(model, name);
    if (!span) return [];
    const message = `The value of $${name} was given as a secret, but it would be visible where the profile uses it. Give it a new value, or use a name such as $password.`;
    return [{ name, code: 'undefined-variable', severity: 'error', message, span, fixes: [] }];
  });
}
