import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Session } from '../src/app/session.js';
import { SourceReader } from '../src/input/source-reader.js';
import { BUILT_IN_RULES } from '../src/rules/index.js';
import { CARRIERS } from './support/carriers.js';
import { fixtureText } from './support/cli.js';
import { prefill, text } from './support/lines.js';
import { isoOf, journalFields, JOURNALS, recordsOf, shortLine } from './support/records.js';

/** The analysis, and every event on the way to it: a wrong field can hide in an analysis. */
function run(log: string, fastPaths: boolean) {
  const session = new Session({ rules: BUILT_IN_RULES, fastPaths });
  const events: unknown[] = [];
  session.fold.onEvent = ({ line, stamp, rank, text, message, origin, prefix }, event) =>
    events.push([
      line,
      stamp,
      rank,
      text,
      message,
      origin.key,
      origin.pid,
      prefix,
      event.kind === 'exception' ? event.text : event,
    ]);
  const reader = new SourceReader('log', session);
  reader.write(Buffer.from(log));
  reader.end();
  return { events, analysis: session.analysis([reader.summary()]) };
}

test.each(JOURNALS)('the fast paths change nothing in %s', (name) => {
  expect(run(fixtureText(name), true)).toEqual(run(fixtureText(name), false));
});

test('the fast path for JSON reads messages that are bytes or null', () => {
  const entry = (MESSAGE: unknown) => JSON.stringify({ ...journalFields(recordsOf('host-oom-kill')[50]), MESSAGE });
  const log = text([entry(null), entry([...Buffer.from(`\x1b[1m${prefill(0)}`)])]);
  expect([run(log, true), run(log, true).events.length]).toEqual([run(log, false), 1]);
});

test('the fast paths change nothing in lines that are almost the usual ones', () => {
  const records = ['meltdown-then-bad-fix', 'transport-failure', 'host-oom-kill']
    .flatMap(recordsOf)
    .filter(({ message }) => message.length < 1000);
  const shortIso = (some: typeof records) =>
    some.map((record) => `${isoOf(record).slice(0, 19)}+0000${shortLine(record).slice(15)}`);
  const carriers = fc.constantFrom(
    shortIso,
    CARRIERS['bare messages'],
    CARRIERS['a journal where every ident is python3'],
    CARRIERS.compose,
    CARRIERS['journal JSON'],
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
  );
  const edits = fc.array(
    fc.record({ index: fc.nat(records.length - 1), at: fc.oneof(fc.nat(90), fc.nat(420)), cut: fc.nat(2), junk }),
    {
      minLength: 150,
      maxLength: 150,
    },
  );
  fc.assert(
    fc.property(carriers, edits, fc.boolean(), (carrier, chosen, asciiOnly) => {
      const lines = chosen.flatMap(({ index, at, cut, junk }) =>
        carrier([records[index]]).flatMap((line) => [
          line,
          line.slice(0, at) + junk + line.slice(at + cut),
          line,
          `${' '.repeat(line.indexOf(']: ') + 3)}KeyError: ${at}`,
        ]),
      );
      const log = asciiOnly ? text(lines).replace(/[^\n -~]/g, '') : text(lines);
      expect(run(log, true)).toEqual(run(log, false));
    }),
    { seed: 20_260_618, numRuns: Number(process.env.PROPERTY_RUNS ?? 40), endOnFailure: true },
  );
});
