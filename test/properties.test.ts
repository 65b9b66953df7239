import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse, analysisSchema } from '../src/index.js';
import { fixtureText } from './support/cli.js';
import { simulate } from './support/cluster.js';
import { ENVELOPES } from './support/envelopes.js';
import { diagnose, diagnoseFiles, text } from './support/lines.js';
import { essence, JOURNALS, recordsOf } from './support/records.js';
import { propertyRuns } from './support/sample.js';

const runs = (numRuns: number) => ({ seed: 20_260_618, numRuns: propertyRuns(numRuns) });
const read = (stream: (Buffer | string)[]) => analyse({ name: 'log', stream });

test('any chunking gives the same analysis', async () => {
  const bytes = Buffer.from(`\ufeff${fixtureText('real-oom-under-backlog').replaceAll('\n', ' █\r\n')}`);
  const whole = await read([bytes]);
  const cuts = fc.array(fc.oneof(fc.nat(20), fc.nat(bytes.length)), { maxLength: 400, size: 'max' });
  await fc.assert(
    fc.asyncProperty(cuts, async (points) => {
      const edges = [0, ...points.sort((a, b) => a - b), bytes.length];
      expect(await read(edges.slice(1).map((end, index) => bytes.subarray(edges[index], end)))).toEqual(whole);
    }),
    runs(20),
  );
});

test('any order of files gives the same analysis', async () => {
  const files = (name: string) =>
    ['prefill', 'decode', 'router', 'kernel'].map(
      (service) =>
        [service, recordsOf(name).flatMap((record) => (record.service === service ? record.message : []))] as const,
    );
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...JOURNALS),
      fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
      async (name, order) => {
        const given = files(name);
        expect(await diagnoseFiles(Object.fromEntries(order.map((index) => given[index])))).toEqual(
          await diagnoseFiles(Object.fromEntries(given)),
        );
      },
    ),
    runs(15),
  );
});

test('any envelope gives the same analysis', async () => {
  const troubles = fc.constantFrom(...(['burst', 'slowdown', 'hang'] as const));
  await fc.assert(
    fc.asyncProperty(
      troubles,
      fc.nat(),
      fc.constantFrom(...Object.keys(ENVELOPES)),
      async (trouble, seed, envelope) => {
        const lines = simulate({
          trouble,
          seed,
          ranks: 2,
          tokensPerSecond: 3000,
          chunk: 8192,
          patience: 30,
          dialect: '2026',
        });
        const records = lines.map((message) => {
          const service = message.includes('Prefill batch') ? 'prefill' : 'decode';
          return {
            message,
            service,
            ident: service,
            pid: service === 'prefill' ? 400 : 800,
            time: Date.parse(`${message.slice(1, 20)}Z`),
          };
        });
        expect(essence(await diagnose(ENVELOPES[envelope](records)))).toEqual(essence(await diagnose(lines)));
      },
    ),
    runs(40),
  );
});

test('arbitrary bytes never throw', async () => {
  const magic = fc
    .constantFrom('', '1f8b08', '28b52ffd', 'fd377a585a00', 'fffe', '7b0a', '5f5f435552534f523d0a')
    .map((hex) => Buffer.from(hex, 'hex'));
  await fc.assert(
    fc.asyncProperty(magic, fc.uint8Array({ maxLength: 3000, size: 'max' }), async (head, bytes) => {
      expect(analysisSchema.parse(await read([head, Buffer.from(bytes)])).verdict).toBe('inconclusive');
    }),
    runs(150),
  );
});

test('real lines, damaged and in any order, still give a valid analysis', async () => {
  const records = JOURNALS.flatMap(recordsOf).filter(
    ({ message }, index) => index % 40 === 0 || !/ batch,|INFO/.test(message),
  );
  const junk = fc.constantFrom('', '9'.repeat(30), '-', 'e999', '"', '\0', '\r', '99', '__proto__', '{');
  const line = fc
    .tuple(fc.constantFrom(...Object.values(ENVELOPES)), fc.nat(records.length - 1), fc.nat(260), fc.nat(4), junk)
    .map(([form, index, at, cut, insert]) => {
      const [whole = ''] = form([records[index]]);
      return whole.slice(0, at) + insert + whole.slice(at + cut);
    });
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 120, size: 'max' }), async (lines) => {
      expect(analysisSchema.safeParse(JSON.parse(JSON.stringify(await read([text(lines)])))).error).toBeUndefined();
    }),
    { ...runs(150), endOnFailure: true },
  );
});

test('arbitrary JSON in the fields that are read never throws', async () => {
  const keys = fc.constantFrom(
    'MESSAGE',
    'message',
    'log',
    '_source',
    'hits',
    'labels',
    'host',
    'time',
    '__REALTIME_TIMESTAMP',
    '_PID',
    'target',
    'level',
    'span',
    'spans',
    'fields',
  );
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('smg::x', { toString: 1 }, [{ toString: 1 }]));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.dictionary(keys, value), { maxLength: 20 }), async (objects) => {
      expect(
        analysisSchema.safeParse(await read([text(objects.map((object) => JSON.stringify(object)))])).error,
      ).toBeUndefined();
    }),
    runs(150),
  );
});
