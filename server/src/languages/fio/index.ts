import type { ServerAdapter } from '../shared/adapter';
import { analyse } from './analyse';
import { getCompletions } from './features/completion';
import { getHints } from './features/hints';
import { getHover } from './features/hover';
import { findDefinitions, getFolds, getOutline, getRewrites } from './features/structure';
import { variables } from './features/variables';
import { BLOCKING_WARNINGS } from './findings';
import type { JobFile } from './model/jobFile';
import { buildPlan } from './planning/plan';

export const adapter: ServerAdapter<JobFile> = {
  name: 'fio',
  comments: {
    sign: '#',
    isComment: (line) => /^\s*[#;]/.test(line),
    neverIgnored: BLOCKING_WARNINGS.filter((code) => code !== 'no-run'),
  },
  includePattern: /include/,
  symbolKinds: { global: 'Namespace', job: 'Method' },
  createAnalyser: () => analyse,
  buildPlan,
  getCompletions,
  getHover,
  findDefinitions,
  getOutline,
  getFolds,
  getHints,
  getRewrites,
  variables,
};
