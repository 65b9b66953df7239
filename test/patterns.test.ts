import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { analyse as findBacktracking } from 'scslre';
import ts from 'typescript';
import { expect, test, vi } from 'vitest';
import { ROOT } from './support/cli.js';
import { propertyRuns } from './support/sample.js';

const sources = readdirSync(`${ROOT}/src`, { recursive: true, encoding: 'utf8' }).filter((file) =>
  file.endsWith('.ts'),
);
const isSuperLinear = (pattern: RegExp) => findBacktracking(pattern).reports.length > 0;

function literalsIn(file: string) {
  const found: RegExp[] = [];
  const visit = (node: ts.Node) => {
    const [, source, flags] = (ts.isRegularExpressionLiteral(node) && /^\/(.*)\/(\w*)$/.exec(node.text)) || [];
    if (source) found.push(new RegExp(source, flags));
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(`${ROOT}/src/${file}`, 'utf8'), ts.ScriptTarget.Latest));
  return found;
}

test('no pattern, written out or put together at load, is super-linear', async () => {
  const built: RegExp[] = [];
  vi.stubGlobal(
    'RegExp',
    new Proxy(RegExp, { construct: (target, args) => built[built.push(Reflect.construct(target, args)) - 1] }),
  );
  await import('../src/session/analyse.js');
  await import('../src/privacy/redactor.js');
  vi.unstubAllGlobals();

  const patterns = [...sources.flatMap(literalsIn), ...built];
  expect([isSuperLinear(/(a+)+$/), built.length > 10, patterns.length > 200]).toEqual([true, true, true]);
  expect(patterns.filter(isSuperLinear)).toEqual([]);
});

// Quadratic work on a line of this size would take minutes, and so fail as a hang.
test('a line of one piece repeated up to the limit is read, behind any prefix', async () => {
  const { analyse } = await import('../src/index.js');
  const heads = [
    ...[
      '',
      'Jun 18 20:00:00 h ',
      '2026-06-18T20:00:00Z {',
      '2026-06-18 20:00:00 ERROR http_request{',
      '{"message":"',
      '> ',
      '(',
      '  File "',
      'ValueError: ',
    ],
    ...[
      'Prefill batch, ',
      'server_args=ServerArgs(',
      'INFO:     ',
      'Decode transfer failed for request ',
      'memory leak detected! ',
    ].map((rest) => `[2026-06-18 20:00:00 TP0] ${rest}`),
  ];
  const pieces = [
    'a',
    '1',
    ' ',
    '.',
    '"',
    "'",
    '(',
    '[',
    ': ',
    '=',
    ', ',
    '\\',
    '%|',
    '\x1b[',
    '\r',
    '> ',
    '--a',
    'a="b", ',
    'Error:',
    'api_key',
    'smg::',
    '1%|| [0:01<1] ',
    'INFO: ',
  ];
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...heads),
      fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 2 }),
      async (head, parts) => {
        const piece = parts.join('');
        const { totals } = await analyse({ name: 'log', stream: [`${head}${piece.repeat(500_000 / piece.length)}\n`] });
        expect(totals.lines).toBe(1);
      },
    ),
    {
      seed: 20_260_618,
      numRuns: propertyRuns(80),
      endOnFailure: true,
      examples: [['2026-06-18 20:00:00 ERROR http_request{', ['smg::']]],
    },
  );
});
