import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { DUMMY_KEY, fixturePath, fixtureText, ROOT, scratch, sgltriage } from '../../support/cli.js';
import { crash, serving, text } from '../../support/lines.js';

const MARKUP = '</failure>]]> & <img src=x> ``` | [a](b) @team 100%0A ::error::forged ##[error]x';
const failingWith = (message: string) => text([serving(0), crash(30, `RuntimeError: ${message}`)]);

/** Well-formedness, for the part of XML that the reports use. */
function expectXml(xml: string) {
  expect(xml).toMatch(/^[\t\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u);
  const open: string[] = [];
  const content = xml
    .replace('<?xml version="1.0" encoding="UTF-8"?>', '')
    .replace(/&(?:amp|lt|gt|quot);/g, '')
    .replace(/<(\/?)([a-z-]+)(?: [a-z]+="[^"<&]*")*(\/?)>/g, (_, closes, name, empty) => {
      if (closes) expect(open.pop()).toBe(name);
      else if (!empty) open.push(name);
      return '';
    });
  expect(content).not.toMatch(/[<>&]/);
  expect(open).toEqual([]);
}

test('JUnit is well-formed whatever bytes the log holds', async () => {
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ minLength: 60, maxLength: 200 }), async (bytes) => {
      const head = Buffer.from(failingWith(`${MARKUP}\ufffe\x0b`).trimEnd());
      const { status, stdout } = await sgltriage(['check', '--format', 'junit'], {
        input: Buffer.concat([Buffer.from(text(serving(-400, 400))), head, bytes]),
      });
      expect(status).toBe(1);
      expect(stdout).toContain('&lt;/failure&gt;]]&gt; &amp;');
      expectXml(stdout);
    }),
    { seed: 6, numRuns: 8 },
  );
});

test('JUnit tells a failure from missing evidence, and keeps names distinct', async () => {
  const { stdout } = await sgltriage([
    'check',
    fixturePath('queue-meltdown'),
    '--require-role',
    'unified,decode',
    '-f',
    'junit',
  ]);
  expect(stdout).toContain('<testsuites tests="3" failures="1" errors="1">');
  expect(stdout).toMatch(/name="require-role">\s+<error message="No unified worker/);
  expect(stdout).toContain('name="require-role (2)"/>');
});

test('Markdown keeps log text as text', async () => {
  const { stdout } = await sgltriage(['check', '--format', 'markdown'], { input: failingWith(MARKUP) });
  const [before, quoted] = stdout.split(/^````(?:text)?$/m);
  expect(quoted).toContain(MARKUP);
  expect(before).toContain(String.raw`&lt;img src=x&gt; \`\`\` \| \[a\](b) @&#8203;team`);
});

test('GitHub gets one annotation a failure, and the summary is appended', async () => {
  const cwd = scratch({ 'a,b:c.log': failingWith(MARKUP), summary: 'earlier\n' });
  const { status, stdout } = await sgltriage(['check', 'a,b:c.log', '-f', 'github'], {
    cwd,
    env: { GITHUB_STEP_SUMMARY: 'summary' },
  });
  expect(status).toBe(1);
  expect(stdout.split('\n')).toEqual([
    expect.stringMatching(/^::error file=a%2Cb%3Ac.log,line=\d+,title=FAIL unhandled-exception::.*100%250A/),
    'sgltriage check: failed (1 failed)',
    '',
  ]);
  expect(stdout.match(/::|##\[/g)).toEqual(['::', '::']);
  expect(readFileSync(path.join(cwd, 'summary'), 'utf8')).toMatch(/^earlier\n## sgltriage check: failed/);
});

test('no line of the text can be taken for a workflow command', async () => {
  const { stdout } = await sgltriage(['check'], { input: failingWith('::error::forged ##[error]x '.repeat(12)) });
  expect(stdout).toContain('forged');
  expect(stdout).not.toMatch(/^\s*::|##\[/m);
});

test.each(['text', 'json', 'junit', 'markdown'])('%s has the changed flag and no key', async (format) => {
  const { stdout } = await sgltriage([
    'check',
    fixturePath('meltdown-then-bad-fix'),
    '--baseline',
    fixturePath('queue-meltdown'),
    '-f',
    format,
  ]);
  expect(stdout).toContain('--enable-hierarchical-cache');
  expect(stdout).not.toContain(DUMMY_KEY);
});

test('the files and pipeline steps in docs/ci.md work', async () => {
  const blocks = [...readFileSync(path.join(ROOT, 'docs/ci.md'), 'utf8').matchAll(/```yaml\n([^`]+)/g)];
  const [config, expected, github, gitlab] = blocks.map(([, block]) => block);
  const cwd = scratch({
    'gate.yaml': config,
    'incidents/meltdown/expected.yaml': expected,
    'incidents/meltdown/journal.log': fixtureText('queue-meltdown'),
    'logs/journal.log': fixtureText('queue-meltdown'),
  });
  const steps: string[] = [...parse(github).jobs.gate.steps.map(({ run = '' }) => run), ...parse(gitlab).gate.script];
  const calls = steps.flatMap((step) => step.split('.bin/sgltriage ')[1] ?? []);
  const env = { GITHUB_STEP_SUMMARY: 'summary.md' };
  expect(await Promise.all(calls.map(async (call) => (await sgltriage(call.split(' '), { cwd, env })).status))).toEqual(
    [0, 1, 0, 1],
  );
  for (const report of ['replay', 'gate']) expectXml(readFileSync(path.join(cwd, `reports/${report}.xml`), 'utf8'));
});
