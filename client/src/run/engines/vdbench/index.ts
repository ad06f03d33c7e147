import type { Engine } from '../engine';
import { amend } from './amend';
import { availability } from './availability';
import { launchOf } from './launch';
import { objectionsTo } from './objections';
import { readerOf } from './reader';

export const vdbenchEngine: Engine = {
  name: 'vdbench',
  availability,
  objections: objectionsTo,
  prepare: launchOf,
  reader: readerOf,
  amend,
};
