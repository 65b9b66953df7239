import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'rolldown';

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const commands = readdirSync('src/cli/commands').map((file) => `cli/commands/${file.replace(/\.ts$/, '')}`);

rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, [tsc, '--emitDeclarationOnly'], { stdio: 'inherit' });
if (status !== 0) process.exit(status ?? 1);

// Loading a hundred modules takes longer than a small diagnosis, so they are joined into a few chunks.
await build({
  input: Object.fromEntries(
    ['cli/main', 'app/index', 'app/schemas', ...commands].map((name) => [name, `src/${name}.ts`]),
  ),
  platform: 'node',
  external: (id) => Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`)),
  output: { dir: 'dist', chunkFileNames: 'chunks/[name]-[hash].js' },
});
chmodSync('dist/cli/main.js', 0o755);
