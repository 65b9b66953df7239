import { expect, test } from 'vitest';
import { scratch, sgltriage } from '../../support/cli.js';
import {
  access,
  at,
  crash,
  launch,
  ready,
  serving,
  sigquit,
  text,
  times,
  transferFailure,
} from '../../support/lines.js';

test('a report says when failures exceed the requests with an access line', async () => {
  const failures = times(5, (index) =>
    transferFailure(10 + index, index, 'Failed to send kv chunk of 1 to 10.0.0.2:1'),
  );
  const input = text([access(0), access(1), failures]);
  expect((await sgltriage(['report'], { input })).stdout).toContain(
    '5 failures exceed the 2 requests with an access line',
  );
});

test("a timeline is filled with other workers' changes, and not with lines that show something else", async () => {
  const cwd = scratch({
    'a.log': text([
      launch(30),
      crash(40, 'ValueError: odd'),
      sigquit(41),
      at(43, 'Traceback (most recent call last):'),
      '  File "/venv/site-packages/uvicorn/lifespan/on.py", line 7, in receive',
      'asyncio.exceptions.CancelledError',
    ]),
    'b.log': text([launch(0), ready(10), serving(12)]),
  });
  const report = (await sgltriage(['report', 'a.log', 'b.log'], { cwd })).stdout;
  expect(report).not.toContain('Seen again');
  expect(report).toMatch(/`b` +\| Serving requests/);
});
