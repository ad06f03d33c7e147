// This is a bundle of its own, which the server loads when the first Molpro input is opened.
import * as molpro from '../languages/molpro';
import * as features from '../languages/molpro/features';
import type { Analyse } from './language';

export const analyse: Analyse = (root, options) => {
  const analysis = molpro.analyse(root, options);
  const { input } = analysis;
  return {
    root: root.path,
    sources: input?.pages.map(({ path }) => path) ?? [],
    tried: [],
    findingsIn: (file, disabled) => molpro.findingsIn(analysis, file, disabled),
    fixesFor: (finding) => features.fixesFor(input, finding),
    plan: () => molpro.planOf(analysis),
    editing: input && {
      completionsAt: (at) => features.completionsAt(input, at),
      hoverAt: (at) => features.hoverAt(input, at),
      targetsAt: (at) => features.targetsAt(input, at),
      outlineOf: (file) => features.outlineOf(input, file),
      foldsOf: (file) => features.foldsOf(input, file),
      linksOf: (file) => features.linksOf(input, file),
      rewritesIn: (lines) => features.rewritesIn(input, lines),
    },
  };
};
