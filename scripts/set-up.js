// Lets `npm test` and `npm run demo` work in a fresh clone. `npm ci` builds too, through `prepare`.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const command = existsSync('node_modules/typescript') ? 'npm run --silent build' : 'npm ci --include=dev';
const { status } = spawnSync(command, { shell: true, stdio: ['ignore', process.stderr, process.stderr] });
process.exit(status ?? 1);
