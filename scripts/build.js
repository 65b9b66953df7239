import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

const common = {
  platform: 'node',
  // V8 reads JSON several times faster than the same data as a literal.
  plugins: [
    {
      name: 'parsed-data',
      transform: {
        filter: { id: /\.json$/ },
        handler: (json) => ({
          code: `export default JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(json)))});`,
          moduleType: 'js',
        }),
      },
    },
  ],
  external: (id) => Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`)),
};

const CAUSE_TOOLS = 'node_modules/.cache/sgltriage/cause-files.mjs';
rmSync(CAUSE_TOOLS, { force: true });
await build({ ...common, input: 'src/config/cause-files.ts', output: { file: CAUSE_TOOLS } });
try {
  (await import('./causes.js')).compileCauses(await import(`../${CAUSE_TOOLS}`));
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

rmSync('dist', { recursive: true, force: true });
// The tests need no type declarations, and those take most of the time.
if (!process.argv.includes('--quick')) {
  const { status } = spawnSync(process.execPath, [tsc, '--emitDeclarationOnly'], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const DIAGNOSIS = /src.commands.(?:program|diagnose.command)\.ts$/;

// The command is CommonJS, which Node starts sooner and runs faster than modules. Each file that is loaded adds to the
// start-up time too, so all that a plain diagnosis imports goes into one. The tests run `program` in their own process.
await build({
  ...common,
  input: { main: 'src/launcher.ts', cli: 'src/cli.ts', program: 'src/commands/program.ts' },
  output: {
    dir: 'dist/cli',
    format: 'cjs',
    strict: true,
    // Less to read and to check against the code cache. Names stay, for stack traces. PROFILE=1 keeps the lines too.
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: !process.env.PROFILE, asciiOnly: true } },
    // Code from V8's cache cannot call `import()`.
    dynamicImportInCjs: false,
    chunkFileNames: ({ name }) => (name === 'diagnosis' ? '[name].js' : '[name]-[hash].js'),
    codeSplitting: { groups: [{ name: 'diagnosis', test: DIAGNOSIS }] },
  },
});
writeFileSync('dist/cli/package.json', '{ "type": "commonjs" }\n');

await build({
  ...common,
  // The last is for the script that writes schemas/.
  input: { index: 'src/index.ts', schemas: 'src/commands/schemas.ts' },
  output: { dir: 'dist', chunkFileNames: 'chunks/[name]-[hash].js' },
});
// Apart, or the second thread would load all of that too.
await build({ ...common, input: 'src/fast/scout/main.ts', output: { file: 'dist/fast/scout/main.js' } });
chmodSync('dist/cli/main.js', 0o755);
spawnSync(process.execPath, ['scripts/code-cache.js'], { stdio: ['ignore', 'ignore', 'inherit'] });
