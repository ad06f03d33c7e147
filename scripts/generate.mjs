// Writes the files that are derived from the tables of keywords, findings and settings.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedFiles, ROOT } from './generate/files.mjs';

for (const [path, text] of await generatedFiles()) writeFileSync(join(ROOT, path), text);
