import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fixtureText, ROOT, scratch, sgltriage } from './support/cli.js';

const manifest = JSON.parse(readFileSync(`${ROOT}/package.json`, 'utf8'));
const codeBlock = (page: string, language: string, containing = '') =>
  [...readFileSync(`${ROOT}/${page}`, 'utf8').matchAll(/^```(\w*)\n(.*?)^```$/gms)].find(
    ([, kind, code]) => kind === language && code.includes(containing),
  )![2];

/** A project with the packed package in it, beside only its declared dependencies. No registry is needed. */
function install() {
  const folder = scratch({ 'journal.log': fixtureText('queue-meltdown') });
  // Packing runs `prepare`, which would rebuild dist/ under the other tests. So a copy without scripts is packed.
  const copy = scratch({ 'package.json': JSON.stringify({ ...manifest, scripts: {} }) });
  for (const entry of manifest.files) cpSync(path.join(ROOT, entry), path.join(copy, entry), { recursive: true });
  const tarball = execFileSync('npm', ['pack', '--silent', '--pack-destination', folder], {
    cwd: copy,
    encoding: 'utf8',
  }).trim();

  const home = path.join(folder, 'node_modules/sgltriage');
  mkdirSync(home, { recursive: true });
  execFileSync('tar', ['-xzf', path.join(folder, tarball), '-C', home, '--strip-components=1']);
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(path.dirname(path.join(folder, 'node_modules', name)), { recursive: true });
    symlinkSync(path.join(ROOT, 'node_modules', name), path.join(folder, 'node_modules', name));
  }
  return {
    folder,
    home,
    run: (...args: string[]) => execFileSync(process.execPath, args, { cwd: folder, encoding: 'utf8' }),
  };
}

test('the packed package reports, explains, and runs the library example from the manual', () => {
  const { folder, home, run } = install();
  const bin = path.join(home, manifest.bin.sgltriage);
  run(bin, 'report', 'journal.log', '-o', 'report.html');
  expect(readFileSync(path.join(folder, 'report.html'), 'utf8')).toContain('Unbounded prefill queue');
  expect(run(bin, 'explain', 'gpu-oom')).toContain('What it is mistaken for');
  expect(existsSync(path.join(home, 'schemas/analysis.json'))).toBe(true);

  writeFileSync(path.join(folder, 'example.mjs'), codeBlock('docs/json.md', 'js'));
  expect(run('example.mjs').split('\n')).toEqual([
    'unbounded-queue recovered',
    expect.stringMatching(/^# .*Unbounded prefill queue/),
    '22',
    '0',
    '',
  ]);
});

test('the library exports only what is documented', async () => {
  expect(Object.keys(await import('../src/index.js')).sort()).toEqual([
    'analyse',
    'analysisSchema',
    'plan',
    'renderReport',
  ]);
});

test("the manual's rule file loads", async () => {
  const folder = scratch({ 'rules.yaml': codeBlock('docs/own-rules.md', 'yaml', 'nfs-stall') });
  expect((await sgltriage(['explain', '--rules', 'rules.yaml'], { cwd: folder })).stdout).toMatch(
    /nfs-stall[^]*slow-handshakes/,
  );
});
