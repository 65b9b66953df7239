// A log that begins or ends amid an overload gets advice that holds for the whole of it.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyse, plan } from '../../src/index.js';
import { recording, sgltriage } from '../support/cli.js';

/** The lines of a recording between two times of day. */
function cut(name: string, from: string, to = '24') {
  let time = '';
  const lines = readFileSync(recording(name)[0], 'utf8')
    .split('\n')
    .filter((line) => {
      time = /^\[\S+ ([\d:]+)/.exec(line)?.[1] ?? time;
      return time >= from && time <= to;
    });
  return { name: 'server.log', stream: [lines.join('\n')] };
}

test('starved answers get a cap on requests in flight, which saves them where a limit on the queue does not', async () => {
  const [{ actions }] = (await analyse(cut('ramp', '09:20:10'))).incidents;
  expect(actions[0].text).toMatch(/^Cap requests in flight, in a proxy, at the usual #running-req plus 23:/);
  expect(actions[1].text).toMatch(
    /^Set --max-queued-requests 23:.* under lasting load the running answers still starve/,
  );
  const timedOut = async (change) =>
    (await plan(recording('ramp'), { timeoutSeconds: 60, ...change })).outcome.timedOut;
  expect(await timedOut({ maxInFlight: 3 + 23 })).toBeLessThan(15);
  expect(await timedOut({ maxQueued: 23 })).toBeGreaterThan(60);
});

test('answers that were starving before the first line are not replayed as impatient callers', async () => {
  const [{ actions }] = (await analyse(cut('ramp-nginx', '09:25:51'))).incidents;
  expect(actions[0].text).toContain('the usual #running-req plus 9: about 17 s of work');
  expect((await plan(cut('ramp-nginx', '09:25:51'))).reason).toContain('Pass the lines before it too.');
});

test('a load that an unseen limit has thinned sizes no cap', async () => {
  const [{ actions }] = (await analyse(cut('ramp-queued-18', '09:24:51'))).incidents;
  expect(actions[0].text).toMatch(/^Cap requests in flight, in a proxy\. .* add the reply of \/server_info\.$/);
});

test('the last seconds of a queue are named for what it waits for', async () => {
  expect((await analyse(cut('slots', '09:14:08'))).incidents[0].rootCause.id).toBe('request-slots-full');
});

test('aborts near the first line are not put down to the callers', async () => {
  const [{ id, actions }] = (await analyse(cut('saturate', '09:44:10'))).warnings;
  expect([id, actions[0].text]).toEqual(['client-abort', expect.stringContaining('Pass the five minutes before it')]);
});

test.each([
  ['09:20:25', 'change nothing yet'],
  ['09:21:45', 'callers who have left show only when decode runs again'],
])('starved answers where the log ends, at %s: %s', async (end, advice) => {
  expect((await analyse(cut('ramp', '', end))).warnings[0].actions[0].text).toContain(advice);
});

test('a limit has not done its job while the answers behind it stand still', async () => {
  const [{ rootCause, actions }] = (await analyse(cut('ramp-queued-18', '', '09:27:10'))).incidents;
  expect([rootCause.id, actions[0].text]).toEqual(['unbounded-queue', expect.stringContaining('have stood still')]);
});

test('the recommended cap holds for the logged load itself', async () => {
  const { recommended } = await plan(cut('ramp-queued-18', '', '09:27:10'), { timeoutSeconds: 60 });
  expect(recommended.outcome.timedOut).toBe(0);
});

test("the router's log alone says what it cannot show", async () => {
  const { stdout } = await sgltriage(['fixtures/recorded/pd-burst/router.log']);
  expect(stdout.replace(/\s+/g, ' ')).toContain("add the servers' logs to be sure");
});
