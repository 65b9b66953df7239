import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const SRC = fileURLToPath(new URL('../src', import.meta.url));

/** The files that a module imports or re-exports, be it for a type or lazily. */
function importsOf(file: string, text: string): string[] {
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, '.ts')));
}

/** Each circle as a list of its files. */
function circlesAmong(texts: Map<string, string>): string[] {
  const circles: string[] = [];
  const seen = new Set<string>();
  function visit(file: string, path: string[]): void {
    if (path.includes(file)) circles.push(path.slice(path.indexOf(file)).sort().join(', '));
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of importsOf(file, texts.get(file) ?? '')) visit(next, [...path, file]);
  }
  for (const file of texts.keys()) visit(file, []);
  return circles;
}

test.each([
  "import { a } from './a.js';",
  "import type { A } from './a.js';",
  "export * from './a.js';",
  "const load = () => import('./a.js');",
  "type A = import('./a.js').A;",
])('a circle is found through %s', (line) => {
  const texts = new Map([
    ['a.ts', "import './b.js';"],
    ['b.ts', line],
  ]);
  expect(circlesAmong(texts)).toEqual(['a.ts, b.ts']);
});

test('no files of src/ import each other in a circle', () => {
  const files = readdirSync(SRC, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  expect(files).toContain('cli.ts');
  const texts = new Map(files.map((file) => [file, readFileSync(join(SRC, file), 'utf8')]));
  expect(circlesAmong(texts)).toEqual([]);
});

test('no folders of src/ import each other in a circle', () => {
  const imports = new Map<string, string>();
  for (const file of readdirSync(SRC, { recursive: true, encoding: 'utf8' }).filter((each) => each.endsWith('.ts')))
    for (const target of importsOf(file, readFileSync(join(SRC, file), 'utf8'))) {
      // Each side is named down to where the two paths part.
      const [from, to] = [file, target].map((each) => dirname(each).split('/'));
      const depth = 1 + [...from, ''].findIndex((part, index) => part !== to[index]);
      const [a, b] = [from, to].map((parts) => parts.slice(0, depth).join('+'));
      if (a !== b && !target.includes('generated'))
        imports.set(`${a}.ts`, `${imports.get(`${a}.ts`) ?? ''}import './${b}.js';`);
    }
  expect(imports.size).toBeGreaterThan(20);
  expect(circlesAmong(imports)).toEqual([]);
});
