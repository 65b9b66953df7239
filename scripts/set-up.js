// Lets `npm test` and `npm run demo` work in a fresh clone. `npm ci` builds too, through `prepare`.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// --quick leaves out the type declarations, which take most of a build's time.
const build = `npm run --silent build${process.argv.includes('--quick') ? ' -- --quick' : ''}`;
const command = existsSync('node_modules/typescript') ? build : 'npm ci --include=dev';
const { status } = spawnSync(command, { shell: true, stdio: ['ignore', process.stderr, process.stderr] });
process.exit(status ?? 1);
