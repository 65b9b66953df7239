// Part of the build: compiles src/causes/*.yaml to src/rules/generated/, and writes their pages to docs/causes/.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const KINDS = {
  cause: ['Root causes', 'Each is the root cause of an incident when it did harm, and a warning when it did none.'],
  warning: ['Warnings', 'These are never part of an incident.'],
  symptom: [
    'Symptoms',
    'These are steps in a chain. When nothing explains one, the root cause is [`unknown`](unknown.md).',
  ],
};

/** The files of src/rules/ that export each name. */
function exportsOfRules() {
  const files = readdirSync('src/rules', { recursive: true }).filter((file) =>
    /^(?!generated|format).*\.ts$/.test(file),
  );
  const found = new Map();
  for (const file of files)
    for (const [, name] of readFileSync(`src/rules/${file}`, 'utf8').matchAll(/^export (?:const|function) (\w+)/gm))
      found.set(name, [...(found.get(name) ?? []), file.replaceAll('\\', '/')]);
  return found;
}

/** Each function that a cause calls: its table, its name, and the key that names it. */
function* callsOf(node, path = []) {
  for (const [key, value] of Object.entries(node)) {
    const here = [...path, Array.isArray(node) ? Number(key) : key];
    if (['capture', 'set', 'examples'].includes(key)) continue;
    if (value && typeof value === 'object') yield* callsOf(value, here);
    else if (['when', 'amount', 'detector'].includes(key)) yield [key, value, here];
    else if (key === 'use')
      yield [path.includes('summary') ? 'summary' : path[0] === 'matches' ? 'matchAdvice' : 'causeAdvice', value, here];
  }
}

function moduleOf(files) {
  const exported = exportsOfRules();
  const tables = { when: [], amount: [], summary: [], matchAdvice: [], causeAdvice: [], detector: [] };
  const imports = new Set();
  for (const { file, cause } of files)
    for (const [table, name, path] of callsOf(cause)) {
      const places = exported.get(name) ?? [];
      if (places.length !== 1)
        throw file.error(
          path,
          `one file of src/rules/ must export ${name}, and ${places.join(' and ') || 'none'} does.`,
        );
      imports.add(`import { ${name} } from '../${places[0].replace(/ts$/, 'js')}';`);
      if (!tables[table].includes(name)) tables[table].push(name);
    }
  const causes = files.map(({ cause }) => cause);
  const json = JSON.stringify(causes, (key, value) =>
    ['examples', 'page', 'source'].includes(key) ? undefined : value,
  );
  return [
    '// Written by scripts/causes.js.',
    "import type { Functions } from '../format/compile.js';",
    ...imports,
    `declare module '../../model/cause-id.js' { interface RuleIds { ${causes.map(({ id }) => `'${id}': true;`).join(' ')} } }`,
    `export const FUNCTIONS: Functions = {`,
    ...Object.entries(tables).map(
      ([table, names]) => `  ${table}: {\n${names.map((name) => `    ${name},\n`).join('')}  },`,
    ),
    '};',
    `export const CAUSES: string = ${JSON.stringify(json)};\n`,
  ].join('\n');
}

function indexOf(causes, { sourceLink }) {
  const row = (cause) =>
    `| [\`${cause.id}\`](${cause.id}.md) | ${cause.page?.title ?? cause.title ?? ''} | ${sourceLink(cause)} |`;
  const sections = Object.entries(KINDS).map(([kind, [title, lead]]) =>
    [`## ${title}\n\n${lead}\n`, '| Id | Meaning | Printed by |', '| - | - | - |']
      .concat(causes.filter((cause) => cause.kind === kind).map(row))
      .join('\n'),
  );
  const lead = '`sgltriage explain ID` prints these same pages. The build writes them from `src/causes/`.';
  return `${['# Causes', lead, ...sections].join('\n\n')}\n`;
}

/** `tools` is src/config/cause-files.ts, built. */
export function compileCauses(tools) {
  const files = tools.readCauses('src/causes');
  mkdirSync('src/rules/generated', { recursive: true });
  writeFileSync('src/rules/generated/causes.ts', moduleOf(files));
  const causes = files.map(({ cause }) => cause);
  for (const cause of causes) writeFileSync(`docs/causes/${cause.id}.md`, tools.pageOf(cause));
  writeFileSync('docs/causes/README.md', indexOf(causes, tools));
}
