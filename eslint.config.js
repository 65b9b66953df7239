import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Data flows down this list, so a folder may import only from those before it.
const LAYERS = 'model text input parse fast track deployment replay rules engine analysis commands'.split(' ');
const COMMANDS = readdirSync(new URL('src/commands', import.meta.url)).filter((name) => !name.includes('.'));

const forbid = (files, folders, message, ignores = []) => ({
  files: [files],
  ignores,
  rules: {
    'no-restricted-imports': ['error', { patterns: [{ regex: `^(\\.\\./)+(${folders.join('|')})/`, message }] }],
  },
});
const importDirection = [
  ...LAYERS.slice(0, -1).map((layer, index) =>
    forbid(
      `src/${layer}/**`,
      [...LAYERS.slice(index + 1), 'fast'],
      'A folder imports only from those above it, and only the session from fast/: see docs/architecture.md.',
      ['src/analysis/session.ts'],
    ),
  ),
  forbid('src/analysis/session.ts', ['commands'], 'A folder imports only from those above it.'),
  ...COMMANDS.map((command) =>
    forbid(
      `src/commands/${command}/**`,
      [...COMMANDS.filter((other) => other !== command), 'fast'],
      "No command imports another's insides. What they share goes in src/analysis.",
    ),
  ),
];

export default defineConfig(
  { ignores: ['dist/', 'src/rules/generated/'] },
  js.configs.recommended,
  // Logs are full of control characters, and removing them is part of the job.
  { languageOptions: { globals: globals.node }, rules: { 'no-control-regex': 'off' } },
  { files: ['**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': 'error',
    },
  },
  importDirection,
);
