import { expect, test } from 'vitest';
import { fixturePath, sgltriage } from '../../support/cli.js';
import { prefill, text, times } from '../../support/lines.js';

test("watch pairs a DP rank's backlog with that rank's queue", async () => {
  const input = text(
    times(12, (step) =>
      times(3, (rank) =>
        prefill(2 * step, { queue: 11, pending: step < 3 ? 9000 : 400_000, rank: `DP${rank} TP${rank}` }),
      ),
    ),
  );
  expect((await sgltriage([], { input })).stdout).toContain('11 queued');
  expect((await sgltriage(['watch'], { input })).stdout).toContain('s of work (11 queued)');
});

test('the percentiles fit 40 columns', async () => {
  const { stdout } = await sgltriage(['metrics', fixturePath('queue-meltdown')], { env: { COLUMNS: '40' } });
  expect(stdout.split('\n').filter((line) => line.length > 40)).toEqual([]);
  expect(stdout).toContain('  pending_tokens\n          0  353,000  369,000  373,278\n');
});
