import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';

// `npm install -g GIT_URL` hands its global flag to the clone's own install, which then fetches no tools. Fetching them
// here does not help: that install also links the target to the temporary clone, while npm is unpacking into it.
const { build } = await import('rolldown').catch((error) => {
  if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
  console.error(
    'Cannot build sgltriage: its dev dependencies are missing, as they always are in npm install -g from a git URL.\n' +
      'In a clone, run npm ci and npm pack, then npm install -g ./sgltriage-*.tgz.',
  );
  process.exit(1);
});

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, [tsc, '--emitDeclarationOnly'], { stdio: 'inherit' });
if (status !== 0) process.exit(status ?? 1);

const common = {
  platform: 'node',
  external: (id) => Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`)),
};
const DIAGNOSIS = /src.commands.(?:program|diagnose.command)\.ts$/;

// Each file that is loaded adds to the start-up time, so all that a plain diagnosis imports goes into one.
await build({
  ...common,
  input: {
    'cli/main': 'src/cli.ts',
    index: 'src/index.ts',
    // For the tests, which run command lines in their own process.
    'cli/program': 'src/commands/program.ts',
    // For the scripts that write schemas/ and the causes' index.
    rules: 'src/rules/index.ts',
    schemas: 'src/commands/schemas.ts',
  },
  output: {
    dir: 'dist',
    chunkFileNames: 'chunks/[name]-[hash].js',
    codeSplitting: { groups: [{ name: 'diagnosis', test: DIAGNOSIS }] },
  },
});
// Apart, or the second thread would load all of that too.
await build({ ...common, input: 'src/fast/scout/main.ts', output: { file: 'dist/fast/scout/main.js' } });
chmodSync('dist/cli/main.js', 0o755);
