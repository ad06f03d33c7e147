import type { Connection } from 'vscode-languageserver';
import type { Plan, Planning } from '#common/plan/plan';
import { PLAN_REQUEST, TEXT_PLAN_REQUEST, type PlanRequest } from '#common/plan/request';
import { planOfText } from '../languages/vdbench/planning/planOfText';
import { configurationFindings } from '#common/configuration';
import { findWithheldSecrets } from './variables';
import type { Workspace } from './workspace';

export function servePlans(connection: Connection, workspace: Workspace): void {
  connection.onRequest<Planning | null, void>(
    PLAN_REQUEST,
    async ({ uri, variables = {} }: PlanRequest): Promise<Planning | null> => {
      const fresh = await workspace.freshAnalysis(uri, variables);
      if (!fresh) return null;
      const { analysis, context } = fresh;
      const withheld = findWithheldSecrets(analysis, context.given);
      const faults = configurationFindings(context.configured, analysis.root);
      const obstacles = [...faults.filter(({ severity }) => severity === 'error'), ...withheld];
      if (obstacles.length === 0) return analysis.plan();
      return {
        obstacles: obstacles.map(({ code, message, span }) => ({ code, message, span })),
        missingVariables: withheld.map(({ name }) => name),
      };
    },
  );
  connection.onRequest<Plan | null, void>(
    TEXT_PLAN_REQUEST,
    ({ text }: { text: string }): Plan | null => planOfText(text) ?? null,
  );
}
