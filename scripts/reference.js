// Writes docs/reference.md from the commands' own definitions and from schemas/. Run `npm run build` first.
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { buildProgram } from '../dist/cli/program.js';

const inRoot = (file) => `${import.meta.dirname}/../${file}`;
const filepath = inRoot('docs/reference.md');
const SCHEMAS = ['analysis.json', 'plan.json', 'check-config.json', 'expected.json'];

const code = (text) => `\`${text}\``;
const bullets = (lines) => lines.map((line) => `- ${line}`).join('\n');

function flagsOf(command) {
  const help = command.createHelp();
  return command.options.map((option) => `${code(option.flags)}: ${help.optionDescription(option)}`);
}

/** commander gives the text under the options only by printing it. */
function exitStatusOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return /^Exit status:[^]*/m.exec(help)?.[0].replaceAll('\n', ' ') ?? '';
}

function commandSections(program) {
  const commands = [program, ...program.commands];
  const takersOf = (flag) => commands.filter((command) => flagsOf(command).includes(flag));
  const isShared = (flag) => takersOf(flag).length > 3;

  const shared = new Map();
  for (const flag of new Set(commands.flatMap(flagsOf).filter(isShared))) {
    const takers = takersOf(flag)
      .map((command) => code(command.name()))
      .join(', ');
    shared.set(takers, [...(shared.get(takers) ?? []), flag]);
  }
  return [
    '## Shared flags',
    ...[...shared].flatMap(([takers, flags]) => [`For ${takers}:`, bullets(flags)]),
    ...commands.flatMap((command) => [
      `## ${command.name()}`,
      `${code(command.createHelp().commandUsage(command))}: ${command.summary() || command.description()}`,
      bullets(flagsOf(command).filter((flag) => !isShared(flag))),
      exitStatusOf(command),
    ]),
  ];
}

/** The schema of a value itself: without its null, or of one item of its list. */
function unwrap(schema) {
  const value = schema.anyOf?.find(({ type }) => type !== 'null') ?? schema;
  return value.items ? { ...unwrap(value.items), isList: true } : value;
}

/** A line for each object. One whose keys were listed before, as those of evidence, is left out. */
function keyLines(object, path, listed) {
  const members = Object.entries(object.properties ?? {}).map(([key, schema]) => {
    const value = unwrap(schema);
    return { name: value.isList ? `${key}[]` : key, value };
  });
  const keys = members
    .map(({ name, value }) => code(name) + (value.enum ? ` (${[...new Set(value.enum.map(String))].join(', ')})` : ''))
    .join(', ');
  if (!keys || listed.has(keys)) return [];
  listed.add(keys);
  return [
    `${path ? `**${code(path)}**` : '**Top level**'}: ${keys}`,
    ...members.flatMap(({ name, value }) => keyLines(value, path ? `${path}.${name}` : name, listed)),
  ];
}

function keySections() {
  const listed = new Set();
  return SCHEMAS.flatMap((file) => {
    const schema = JSON.parse(readFileSync(inRoot(`schemas/${file}`), 'utf8'));
    return [`### ${schema.title}`, `[${file}](../schemas/${file})`, bullets(keyLines(schema, '', listed))];
  });
}

export async function referencePage() {
  const text = [
    '<!-- Written by scripts/reference.js. -->',
    '# Reference',
    'Inputs are files or folders. With none, or for `-`, standard input is read. Every command has `--help`.',
    ...commandSections(await buildProgram(['--help'])),
    '## Keys',
    'Each linked schema has the types and meanings. An object that recurs, such as `evidence`, is listed once.',
    ...keySections(),
  ].join('\n\n');
  return format(text, { ...(await resolveConfig(filepath)), filepath });
}

if (process.argv[1] === import.meta.filename) writeFileSync(filepath, await referencePage());
