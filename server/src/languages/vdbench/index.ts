import { isVersion } from '#common/configuration/vdbenchVersions';
import type { ServerAdapter } from '../shared/adapter';
import { analyse } from './analyse';
import { getCompletions } from './features/completion/completion';
import { getRewrites } from './features/directives';
import { formatEdits, spellOutEdits } from './features/format';
import { getHighlights } from './features/highlights';
import { getHints } from './features/hints';
import { getHover } from './features/hover/hover';
import { findDefinitions, findReferences } from './features/navigation';
import {
  findUnresolvedInclude,
  hasOnlyParameters,
  listIncludedPaths,
} from './features/rename/includers';
import { prepareRename, rename } from './features/rename/rename';
import { getFolds, getOutline } from './features/structure';
import { variables } from './features/variables';
import type { Profile } from './model/profile';
import { buildPlan } from './planning/plan';
import { SyntaxCache } from './syntax/cache';
import { isComment } from './syntax/readText';

export const adapter: ServerAdapter<Profile> = {
  name: 'vdbench',
  comments: { sign: '#', isComment },
  includePattern: /include=/,
  symbolKinds: {
    general: 'Namespace',
    hd: 'Module',
    rg: 'Array',
    fsd: 'Struct',
    sd: 'Struct',
    wd: 'Class',
    fwd: 'Class',
    rd: 'Function',
  },
  createAnalyser() {
    const cache = new SyntaxCache();
    return (root, options) => {
      const version = options.settings?.['vdbenchVersion'];
      return analyse(root, {
        ...options,
        cache,
        version: isVersion(version) ? version : undefined,
      });
    };
  },
  buildPlan,
  getCompletions,
  getHover,
  findDefinitions,
  getOutline,
  getFolds,
  findReferences,
  getHints,
  getHighlights,
  getRewrites,
  formatEdits,
  spellOutEdits,
  variables,
  renaming: {
    prepare: prepareRename,
    rename,
    // The file trees of an fsd, and the copies of a profile in an output folder.
    generatedNames: /^(vdb\.\d+_\d+\.dir|vdb_f\d+\.file|parmfile\.html|parmscan\.html)$/,
    listIncludedPaths,
    hasOnlyParameters,
    hasDefinitions: ({ definitions }) => definitions.length > 0,
    canRunAlone: ({ catalogs: { rd, sd, fsd } }) =>
      rd.members.length > 0 && sd.members.length + fsd.members.length > 0,
    // Includes do not nest.
    canBeIncluded: ({ text }) => text.includes.length === 0,
    findUnresolvedInclude,
  },
};
