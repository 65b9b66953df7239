import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { LATER_FLAGS } from '../../src/deployment/later-flags.js';
import { ALIASES, settingsTable } from '../../src/deployment/table.js';
import { ROOT } from '../support/cli.js';

/** A flag that follows one of these on its line is that program's. Add a program here to advise its flags. */
const OTHER_PROGRAMS =
  /\b(?:docker|Docker|podman|kubectl|journalctl|systemctl|coredumpctl|dmesg|numactl|py-spy|pip|uv|apt-get|hf|curl|nvcc|hipcc|nvidia-smi|rocm-smi|amd-smi|npu-smi|dcgmi|ethtool|compute-sanitizer|gdb|git|nginx|haproxy)\b/;
const ADVICE = /^(?:src\/(?:rules|engine|deployment|replay|print)\/.*\.ts|src\/causes\/.*|docs\/causes\/.*\.md)$/;
const SETTING = /(?<![\w-])--[a-z][a-z0-9]+(?:-[a-z0-9]+)*(?![\w-])|\bSGL(?:ANG)?_[A-Z0-9_]*[A-Z0-9]\b/g;

/** A cause's phrases and examples quote SGLang, which has printed flags that never existed. */
function adviceIn(file: string) {
  const text = readFileSync(file, 'utf8');
  if (!file.endsWith('.yaml')) return text;
  const { advice, matches = [] } = parse(text);
  const steps = [advice ?? [], ...matches.map((match) => match.advice ?? [])]
    .flat()
    .flatMap((step) => [step, step.else ?? []].flat());
  return steps
    .map((step) =>
      [step.text ?? step.with ?? step, step.verify, ...Object.keys(step.set ?? {}), step.remove].join('\n'),
    )
    .join('\n');
}

const files = ['src', 'docs/causes'].flatMap((folder) =>
  readdirSync(`${ROOT}/${folder}`, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(?:ts|md|yaml)$/.test(file) && !file.includes('generated'))
    .map((file) => ({ path: `${folder}/${file}`, text: adviceIn(`${ROOT}/${folder}/${file}`) })),
);
const ownFlags = files.flatMap(({ text }) =>
  [...text.matchAll(/[oO]ption\(\s*['`](?:-\w, )?(--[\w-]+)/g)].map(([, flag]) => flag),
);
const known = new Set([
  ...settingsTable().keys(),
  ...Object.keys(ALIASES),
  ...LATER_FLAGS.keys(),
  ...ownFlags,
  '--help',
]);

const unknownIn = (text: string) =>
  text
    .split('\n')
    .flatMap((line) =>
      [...line.matchAll(SETTING)].flatMap(({ 0: name, index }) =>
        known.has(name) || (name.startsWith('--') && OTHER_PROGRAMS.test(line.slice(0, index))) ? [] : name,
      ),
    );

test('no advice names a flag or an SGLang variable that is not in the table', () => {
  const advice = files.filter(({ path }) => ADVICE.test(path));
  expect(advice.length).toBeGreaterThan(60);
  expect(advice.flatMap(({ path, text }) => unknownIn(text).map((name) => `${path}: ${name}`))).toEqual([]);
});

test("the scan finds an invented setting, and passes over another program's", () => {
  expect(unknownIn('Set --max-waiting 4 and SGLANG_FAST=1, or --tp-size 2.\nRun docker with --shm-size 32g.')).toEqual([
    '--max-waiting',
    'SGLANG_FAST',
  ]);
});
