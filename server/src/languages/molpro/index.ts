import type { ServerAdapter } from '../shared/adapter';
import { analyse } from './analyse';
import { getRewrites } from './features/actions';
import { getCompletions } from './features/completion';
import { getHover } from './features/hover';
import { findDefinitions } from './features/navigation';
import { getFolds, getOutline } from './features/structure';
import type { InputModel } from './model/input';
import { buildPlan } from './planning/plan';

export const adapter: ServerAdapter<InputModel> = {
  name: 'molpro',
  comments: {
    sign: '!',
    isComment: (line) => line.trimStart().startsWith('!'),
    neverIgnored: ['bad-io-setting'],
  },
  includePattern: /include/i,
  symbolKinds: {
    title: 'String',
    data: 'Struct',
    step: 'Method',
    procedure: 'Function',
    block: 'Namespace',
    include: 'File',
  },
  createAnalyser: () => analyse,
  buildPlan,
  getCompletions,
  getHover,
  findDefinitions,
  getOutline,
  getFolds,
  getRewrites,
};
