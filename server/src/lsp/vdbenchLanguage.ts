import * as vdbench from '../languages/vdbench';
import * as features from '../languages/vdbench/features';
import type { Analyse } from './language';

export const analyse: Analyse = (root, options) => {
  const analysis = vdbench.analyse(root, options);
  const { profile } = analysis;
  return {
    root: root.path,
    sources: profile?.text.sources.map(({ path }) => path) ?? [],
    tried: profile?.text.includes.flatMap(({ tried }) => tried) ?? [],
    findingsIn: (file, disabled) => vdbench.findingsIn(analysis, file, disabled),
    fixesFor: (finding) => features.fixesFor(profile, finding),
    plan: () => vdbench.planOf(analysis),
    editing: profile && {
      completionsAt: (at) => features.completionsAt(profile, at),
      hoverAt: (at) => features.hoverAt(profile, at),
      targetsAt: (at) => features.targetsAt(profile, at),
      outlineOf: (file) => features.outlineOf(profile, file),
      foldsOf: (file) => features.foldsOf(profile, file),
      linksOf: (file) => features.linksOf(profile, file),
    },
    profile,
  };
};
