export { builtinEngine as treeEngine } from '../index';
