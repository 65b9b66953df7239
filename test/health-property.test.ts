import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixtureText, sgltriage } from './support/cli.js';
import { serving, text } from './support/lines.js';
import { JOURNALS, recordsOf } from './support/records.js';
import { propertyRuns } from './support/sample.js';

const HEALTHY = text(serving(-3600, 60));
const status = async (input: string | Buffer) => (await sgltriage([], { input })).status;

/** What a terminal or a pager does to a line that is too long for it. */
const NARROWINGS: Record<string, (line: string, width: number) => string> = {
  none: (line) => line,
  cut: (line, width) => line.slice(0, width),
  wrap: (line, width) => line.match(new RegExp(`.{1,${width}}`, 'g'))!.join('\n'),
  'wrap at spaces': (line, width) => line.match(new RegExp(`.{1,${width - 1}}(?: |$)|.{${width}}`, 'g'))!.join('\n'),
  pager: (line, width) => `${line.slice(0, width - 1)}>`,
  ellipsis: (line, width) => `${line.slice(0, width - 9)}…${line.slice(-8)}`,
};

/** Ways to join a log and junk. In the last two the log itself is what gets appended. */
const JOININGS: Record<string, (log: string, junk: Uint8Array) => (string | Uint8Array)[]> = {
  none: (log) => [log],
  bytes: (log, junk) => [log, junk],
  'a long line': (log, junk) => [log, Buffer.from(junk).toString('base64')],
  'UTF-16': (log) => [log, Buffer.from(HEALTHY, 'utf16le')],
  'as UTF-16': (log) => [HEALTHY, Buffer.from(log, 'utf16le')],
  'as gzip': (log) => [HEALTHY, gzipSync(log)],
};

test('no cut, wrap or appended junk turns an incident into status 0', async () => {
  const bare = (name: string) => text(recordsOf(name).map(({ message }) => message));
  const logs = new Map<string, string>();
  for (const name of JOURNALS) {
    if ((await status(fixtureText(name))) !== 1) continue;
    logs.set(name, fixtureText(name));
    if ((await status(bare(name))) === 1) logs.set(`${name}, bare`, bare(name));
  }
  expect([logs.size > 10, await status(HEALTHY)]).toEqual([true, 0]);

  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...logs.keys()),
      fc.constantFrom(...Object.keys(NARROWINGS)),
      fc.integer({ min: 80, max: 320 }),
      fc.oneof(fc.constant('none'), fc.constantFrom(...Object.keys(JOININGS))),
      fc.uint8Array({ maxLength: 2000, size: 'max' }),
      async (name, narrowing, width, joining, junk) => {
        const log = logs
          .get(name)!
          .replace(/.+/g, (line) => (line.length > width ? NARROWINGS[narrowing](line, width) : line));
        const input = Buffer.concat(JOININGS[joining](log, junk).map((part) => Buffer.from(part)));
        expect([1, 3]).toContain(await status(input));
      },
    ),
    { seed: 20_260_618, numRuns: propertyRuns(60), endOnFailure: true },
  );
});
