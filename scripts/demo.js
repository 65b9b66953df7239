import { spawnSync } from 'node:child_process';

const INCIDENT_FOUND = 1;

const { status } = spawnSync(process.execPath, ['dist/cli/main.js', 'fixtures/recorded/pd-burst'], {
  stdio: 'inherit',
});
process.exit(status === INCIDENT_FOUND ? 0 : 1);
