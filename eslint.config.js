import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Data flows down this list, so a folder may import only from those before it.
const LAYERS =
  `util time model text privacy sources parse track kubernetes input opensearch prometheus fast deployment speed replay rules
  engine config session print cli gate commands`.split(/\s+/);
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
      ['src/session/session.ts'],
    ),
  ),
  forbid(
    'src/session/session.ts',
    LAYERS.slice(LAYERS.indexOf('session') + 1),
    'A folder imports only from those above it.',
  ),
  ...COMMANDS.map((command) =>
    forbid(
      `src/commands/${command}/**`,
      // A command that is named like a shared folder is the one that lies a single level up.
      [
        ...COMMANDS.filter((other) => other !== command).map((other) =>
          LAYERS.includes(other) ? `(?<=^\\.\\./)${other}` : other,
        ),
        'fast',
      ],
      "No command imports another's insides. What they share goes in a folder above them.",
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
