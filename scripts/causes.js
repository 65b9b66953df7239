// Writes docs/causes/README.md from the rules and the titles of their pages. Run `npm run build` first.
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';

const filepath = 'docs/causes/README.md';
const SECTIONS = {
  cause: ['Root causes', 'Each is the root cause of an incident when it did harm, and a warning when it did none.'],
  warning: ['Warnings', 'These are never part of an incident.'],
  symptom: ['Symptoms', 'These are steps in a chain. When nothing explains one, the root cause is `unknown`.'],
};

function row({ id, family = '', source }) {
  const [, meaning] = /^# [\w-]+: (.*)/.exec(readFileSync(`docs/causes/${id}.md`, 'utf8'));
  return `| [\`${id}\`](${id}.md) | ${meaning} | ${family} | ${source.replace(/\S+\/\S+/, '`$&`')} |`;
}

export async function causesPage(rules) {
  const all = [...rules, { id: 'unknown', kind: 'cause', source: '' }];
  const sections = Object.entries(SECTIONS).map(([kind, [title, lead]]) => {
    const rows = all.filter((rule) => rule.kind === kind).map(row);
    return [`## ${title}\n\n${lead}\n`, '| Id | Meaning | Family | Printed by |', '|-|-|-|-|', ...rows].join('\n');
  });
  const lead =
    "`sgltriage explain ID` prints these same pages. A path is in SGLang's repository unless another project is named.";
  const text = ['<!-- Written by scripts/causes.js. -->', '# Causes', lead, ...sections].join('\n\n');
  return format(text, { ...(await resolveConfig(filepath)), filepath });
}

if (process.argv[1] === import.meta.filename)
  writeFileSync(filepath, await causesPage((await import('../dist/rules.js')).BUILT_IN_RULES));
