// Diagnoses a sample, and stores the code that V8 compiled on the way for src/launcher.ts.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

process.argv.push('fixtures/queue-meltdown/journal.log');
const { script, cacheFile } = createRequire(import.meta.url)('../dist/cli/main.js');
process.on('exit', () => writeFileSync(cacheFile, script.createCachedData()));
