import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readCauses } from '../../src/config/cause-files.js';
import { ROOT, scratch, sgltriage } from '../support/cli.js';
import { crash, diagnose, launch, outline, serving } from '../support/lines.js';

const withRules = (yaml: string) => ({ rules: [`${scratch({ 'rules.yaml': yaml })}/rules.yaml`] });

test("a user's file adds a match to a built-in cause", async () => {
  const log = [serving(0), crash(20, 'RuntimeError: acme allocator: arena 3 is spent')];
  const options = withRules(`causes:
  gpu-oom:
    matches:
      - pattern: 'arena \\d+ is spent'
        advice:
          - capture: { arena: 'arena (\\d+)' }
            text: Enlarge arena {arena} on {worker}.
        examples:
          fires: [{ raises: 'RuntimeError: arena 1 is spent' }]
          silent: ['arena 1 is ready']
`);
  expect(outline(await diagnose(log)).incidents).toEqual(['unhandled-exception']);
  const { incidents } = await diagnose(log, options);
  expect(incidents.map(({ rootCause, actions }) => [rootCause.id, actions[0].text])).toEqual([
    ['gpu-oom', 'Enlarge arena 3 on server.'],
  ]);
});

test('advice sets a flag, and takes its else where the flag is set already or the if fails', async () => {
  const options = withRules(`rules:
  - id: odd-pages
    harm: fault
    matches:
      - phrases: [odd page]
        frames: mem_cache/
        advice:
          - if: { mode: [unified] }
            text: Start with {set}{now --page-size}.
            set: { --page-size: 64 }
            else: Ask the kernel team.
`);
  const first = async (flags: string, frames = ['sglang/srt/mem_cache/pool.py:free']) =>
    (await diagnose([launch(0, flags), crash(9, 'ValueError: odd page', { frames })], options)).incidents[0];
  expect((await first("page_size=1, disaggregation_mode='null'")).actions[0]).toMatchObject({
    text: 'Start with --page-size 64 (now 1).',
    changes: [{ target: 'server', setting: '--page-size', value: '64' }],
  });
  expect((await first("page_size=64, disaggregation_mode='null'")).actions[0].text).toBe('Ask the kernel team.');
  expect((await first("page_size=1, disaggregation_mode='decode'")).actions[0].text).toBe('Ask the kernel team.');
  expect((await first('page_size=1', ['sglang/srt/models/a.py:forward'])).rootCause.id).not.toBe('odd-pages');
});

test('braces in the advice of a released file stay as typed', async () => {
  const options = withRules("rules: [{ id: mine, pattern: acme fault, advice: 'Run fix {worker} {node}.' }]");
  expect((await diagnose([serving(0), 'acme fault'], options)).warnings[0].actions[0].text).toBe(
    'Run fix {worker} {node}.',
  );
});

test.each([
  [
    'matches: [{ phrases: [acme fault], advice: [{ text: "See {node}." }] }]',
    'rules.yaml:3: rules[0].matches[0].advice[0].text: nothing fills {node}',
  ],
  ['matches: [{ phrases: [acme fault], advice: [{ txt: x }] }]', 'rules[0].matches[0].advice[0].txt: unknown key'],
  ['matches: [{ phrases: [acme fault], when: isStuck, advice: x }]', 'only a built-in cause can call a function'],
  ['advice: RuntimeError: see the wiki', 'Put the text in single quotes'],
  ['matches: [{ advice: x }]', 'this would match every line'],
])('%s is refused', async (line, message) => {
  const cwd = scratch({ 'rules.yaml': `rules:\n  - id: mine\n    ${line}\n` });
  const { status, stderr } = await sgltriage(['explain', '--rules', 'rules.yaml'], { cwd });
  expect(status).toBe(2);
  expect(stderr).toContain(message);
});

test("the build's complaint about a cause has its file and line", () => {
  const folder = scratch({ 'mine.yaml': 'id: mine\npattern: acme\nadvice: x\nlookalikes: [gpu-omm]\n' });
  expect(() => readCauses(folder)).toThrow(/mine\.yaml:4: lookalikes\[0\]: unknown cause "gpu-omm"/);
});

test('the cause in CONTRIBUTING.md is valid, and its examples hold', async () => {
  const [, cause] = /```yaml\n([^]*?)```/.exec(readFileSync(`${ROOT}/CONTRIBUTING.md`, 'utf8'))!;
  const rules = `rules:\n  - ${cause.replace(/^#.*\n/, '').replace(/\n(?=.)/g, '\n    ')}`;
  const { status, stdout } = await sgltriage(['explain', 'lora-pool-full', '--rules', withRules(rules).rules[0]]);
  expect(status).toBe(0);
  expect(stdout).toContain('What to do');
});
