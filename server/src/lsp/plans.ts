import type { Connection } from 'vscode-languageserver';
import { configurationFindings } from '#common/configuration';
import type { Plan, Planning } from '#common/plan/plan';
import { PLAN_REQUEST, TEXT_PLAN_REQUEST, type PlanRequest } from '#common/plan/request';
import { planOfText } from '../languages';
import { listObstacles } from '../languages/shared/analysis';
import { findWithheldSecrets } from './variables';
import { Workspace } from './workspace';

export function servePlans(connection: Connection, workspace: Workspace): void {
  connection.onRequest<Planning | null, void>(
    PLAN_REQUEST,
    async ({ uri, variables = {} }: PlanRequest): Promise<Planning | null> => {
      const fresh = await workspace.analyseAfresh(uri, variables);
      if (!fresh) return null;
      const { language, analysis, context } = fresh;
      const withheld = findWithheldSecrets(language, analysis, context.given);
      const findings = configurationFindings(context.configured, analysis.root.path);
      const obstacles = listObstacles([...findings, ...withheld]);
      if (obstacles.length === 0) return language.buildPlan(analysis);
      return { obstacles, missingVariables: withheld.map(({ name }) => name) };
    },
  );
  connection.onRequest<Plan | null, void>(
    TEXT_PLAN_REQUEST,
    async ({ text }: { text: string }): Promise<Plan | null> => (await planOfText(text)) ?? null,
  );
}
