import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixtureText } from '../support/cli.js';
import { ENVELOPES } from '../support/envelopes.js';
import { at, crash, launch, prefill, serving, text, times } from '../support/lines.js';
import { expectSameOnEveryPath } from '../support/paths.js';
import { isoOf, journalFields, JOURNALS, recordsOf, shortLine } from '../support/records.js';
import { IN_PART, propertyRuns, sample } from '../support/sample.js';

test.each(sample(JOURNALS, 2))('the fast paths change nothing in %s', async (name) => {
  await expectSameOnEveryPath(fixtureText(name));
});

test('the fast path for JSON reads messages that are bytes or null', async () => {
  const entry = (MESSAGE: unknown) => JSON.stringify({ ...journalFields(recordsOf('host-oom-kill')[50]), MESSAGE });
  const log = text([entry(null), entry([...Buffer.from(`\x1b[1m${prefill(0)}`)])]);
  expect((await expectSameOnEveryPath(log)).events).toHaveLength(1);
});

test.skipIf(IN_PART)(
  'a traceback keeps its first line after more processes have written than are remembered',
  async () => {
    const by = (pid: number) => (line: string) => `Jun 18 20:00:20 gpu01 python3[${pid}]: ${line}`;
    const { analysis } = await expectSameOnEveryPath(
      text([
        serving(0).map(by(7)),
        times(20_100, (index) => by(100 + index)('tick')),
        crash(20, 'KeyError: 5').flat().map(by(7)),
      ]),
    );
    expect(analysis.incidents.map(({ rootCause }) => rootCause.id)).toEqual(['unhandled-exception']);
  },
);

test.skipIf(IN_PART)(
  'the fast paths change nothing across midnight, with many ranks behind one pid, or in very short lines',
  async () => {
    const ranks = times(2400, (index) => {
      const line = prefill(4 * 3600 - 10 + Math.floor(index / 120)).replace('TP0', `DP${index % 40} TP0`);
      return `Jun ${line.slice(9, 20)} gpu01 dockerd[7]: ${line}`;
    });
    const { analysis } = await expectSameOnEveryPath(
      text([ranks, times(30_000, (index) => (index % 50 ? '' : at(0, 'x')))]),
    );
    expect(analysis.totals).toMatchObject({ lines: 32_400, prefillBatches: 2400 });
  },
);

/** The same message as older builds print it. */
const older = (message: string) =>
  message
    .replace(/^\[[^\]]*\] (?=INFO:)/, '')
    .replace(/^\[[^\]]*\] (\w+ batch), /, '[gpu=1] $1. cache hit rate: 7.50%, ')
    .replace(' module="smg"', '')
    .replace(/latency=(\d+)\}: smg(\S+) /, 'latency="$1.5ms"}: sglang_router_rs$2 /opt/sgl-router/');

const fromLibrary = (message: string) => message.replace(/^\[[^\]]*\] /, '[aiter] ');

test('the fast paths change nothing in lines that are almost the usual ones', async () => {
  const records = ['meltdown-then-bad-fix', 'transport-failure', 'host-oom-kill']
    .flatMap(recordsOf)
    .filter(({ message }) => message.length < 1000);
  const behind = (prefix: string) => (some: typeof records) =>
    some.map(({ service, message }) => prefix.replace('NAME', service) + message);
  const shortIso = (some: typeof records) =>
    some.map((record) => `${isoOf(record).slice(0, 19)}+0000${shortLine(record).slice(15)}`);
  const envelopes = fc.constantFrom(
    shortIso,
    ENVELOPES['bare messages'],
    ENVELOPES['a journal where every ident is python3'],
    ENVELOPES.compose,
    ...['NAME-1  | ', '[pod/NAME/main] ', '(NAME, pid=31) ', 'Jun 18 20:00:00 h ray[5]: (NAME pid=31) '].map(behind),
    ENVELOPES['journal JSON'],
  );
  const junk = fc.constantFrom(
    '',
    '',
    '',
    '0',
    '7',
    '.',
    '.5',
    '-',
    ' ',
    ', ',
    ': ',
    ']',
    'True',
    ' DP1',
    '9'.repeat(17),
    " text='",
    'Prompt: ',
    '\r',
    '\0',
    '│',
    '"',
    '\\',
    '\\u00e9',
    '","MESSAGE":null,"X":"',
    '","MESSAGE":[65,066],"X":"',
    '\x1b[0m',
    'µ',
    '%',
    ' [repeated 2x across cluster]',
    '[2026-06-18 20:00:07 TP3] ',
  );
  const edits = fc.array(
    fc.record({ index: fc.nat(records.length - 1), at: fc.oneof(fc.nat(90), fc.nat(420)), cut: fc.nat(2), junk }),
    {
      minLength: 150,
      maxLength: 150,
    },
  );
  const style = fc.record({ asciiOnly: fc.boolean(), restyle: fc.constantFrom(String, older, fromLibrary) });
  const pace = fc.array(fc.boolean(), { minLength: 1, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(envelopes, edits, style, pace, async (envelope, chosen, { asciiOnly, restyle }, pace) => {
      const lines = chosen.flatMap(({ index, at, cut, junk }) => {
        const { message } = records[index];
        return envelope([{ ...records[index], message: restyle(message) }]).flatMap((line) => [
          line,
          line.slice(0, at) + junk + line.slice(at + cut),
          line,
          `${' '.repeat(line.indexOf(']: ') + 3)}KeyError: ${at}`,
        ]);
      });
      await expectSameOnEveryPath(asciiOnly ? text(lines).replace(/[^\n -~]/g, '') : text(lines), pace);
    }),
    { seed: 20_260_618, numRuns: propertyRuns(30), endOnFailure: true },
  );
});

test('a line loses a key that the server printed, on every path', async () => {
  const lines = [
    launch(0, "api_key='k3y4711zzzzzz'"),
    serving(1),
    times(60, (second) => at(30 + second, 'Error 401 for k3y4711zzzzzz', 'TP0')),
  ];
  const { events } = await expectSameOnEveryPath(text(lines));
  expect(JSON.stringify(events.slice(1))).not.toContain('k3y4711');
});
