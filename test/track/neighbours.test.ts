import { expect, test } from 'vitest';
import { Session } from '../../src/session/session.js';
import { readSources } from '../../src/input/read-sources.js';
import { streamSource } from '../../src/sources/source.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { at, crash, diagnose, serving, sigquit, text, times, type Lines } from '../support/lines.js';

async function around(log: Lines, phrase: string) {
  const session = new Session({ rules: BUILT_IN_RULES });
  session.analysis(await readSources([streamSource('log', [text(log)])], session, {}));
  return session.tracker.observed().matches.find((match) => match.text.includes(phrase))!;
}

const cause = async (log: Lines) => (await diagnose(log)).incidents[0].chain[0];

test("a compiler's reason is found and cited under hundreds of warnings", async () => {
  const { summary, evidence } = await cause([
    crash(0, 'RuntimeError: the step did not finish'),
    'FAILED: [code=1] kernel.o',
    times(300, (n) => `/src/kernel.cu(${n}): warning #177-D: variable "v${n}" was declared but never referenced`),
    '/src/kernel.cu(400): error: identifier "tile" is undefined',
    'ninja: build stopped: subcommand failed.',
  ]);
  expect(summary).toBe('RuntimeError: the step did not finish — kernel.cu(400): error: identifier "tile" is undefined');
  expect(evidence.map(({ line }) => line)).toEqual([6, 308]);
});

test("Triton's reason is the line under its caret, whatever it says", async () => {
  const source = times(9, (n) => `    x${n} = tl.load(pointer + ${n})`);
  const log = [crash(0, 'triton.compiler.errors.CompilationError: at 9:4:'), source, '    ^', 'Shapes differ'];
  expect((await cause(log)).summary).toContain('— Shapes differ');
});

test('an error keeps few lines, and none from after the next stamped line', async () => {
  const many = [crash(0, 'KeyError: 7'), times(100, (n) => `a.cc:${n}: error: bad`)];
  expect((await around(many, 'KeyError')).below).toHaveLength(12);
  const later = [crash(0, 'KeyError: 7'), times(4, (n) => `note ${n}`), sigquit(1), 'sh: error: unrelated'];
  expect((await around(later, 'KeyError')).following).toEqual(times(4, (n) => `note ${n}`));
});

test('the lines above a traceback are kept, unless much work came between', async () => {
  const before = at(0, 'Switching to the second pool', 'TP0');
  expect((await around([before, crash(1, 'KeyError: 7')], 'KeyError')).above).toMatchObject([
    { line: 1, text: before },
  ]);
  expect((await around([before, serving(0, 60), crash(61, 'KeyError: 7')], 'KeyError')).above).toEqual([]);
});

test.each([
  ['a request line', at(0, "Receive: obj=GenerateReqInput(rid='a', text='CANARY")],
  ['a quoted prompt', at(0, "Could not apply the template to prompt='CANARY")],
])("%s and its further lines are no error's neighbours", async (_, opening) => {
  const prompt = [opening, 'CANARY error: one', 'CANARY error: two'];
  const { above, below } = await around([prompt, crash(1, 'KeyError: 7'), prompt], 'KeyError');
  expect([...above, ...below].map(({ text }) => text).join()).not.toContain('CANARY');
});

test("an error that quotes a caller's text has no lines below", async () => {
  const log = [crash(0, "ValueError: cannot use text='Dear"), 'CANARY error: one'];
  expect((await around(log, 'ValueError')).below).toEqual([]);
});

test('a source line that only looks like a prompt hides nothing', async () => {
  const log = crash(0, 'KeyError: 7').map((line) => line.replace('step()', 'step(text="")'));
  expect((await around([log, 'the reason'], 'KeyError')).following).toEqual(['the reason']);
});
