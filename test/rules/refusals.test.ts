import { expect, test } from 'vitest';
import { sgltriage } from '../support/cli.js';
import { diagnose, traceback } from '../support/lines.js';

async function firstAction(statement: string, error: string) {
  const input = `Traceback (most recent call last):
  File "/venv/site-packages/sglang/srt/server_args.py", line 7, in check_server_args
    ${statement}
${error}
`;
  return JSON.parse((await sgltriage(['-', '-f', 'json'], { input })).stdout).incidents[0].actions[0];
}

test.each([
  ['Drafting requires setting --speculative-draft-model-path.', 'Set --speculative-draft-model-path as the error'],
  ['--ssl-keyfile requires --ssl-certfile too.', 'Set --ssl-certfile as the error'],
  ['--dist-init-addr is required on two nodes.', 'Set --dist-init-addr as the error'],
  ['This mode requires --enable-dp-attention.', 'Add --enable-dp-attention,'],
  ['This mode requires pp_size == 1', 'Set --pp-size 1,'],
  ['This mode requires --moe-a2a-backend deepep.', 'Set --moe-a2a-backend deepep,'],
  ['Page size must be 64 here', 'Set --page-size 64,'],
  ['This mode requires the radix cache to be disabled', 'Add --disable-radix-cache,'],
  ['This mode requires the radix cache.', 'Remove --disable-radix-cache,'],
  ['LoRA is not compatible with overlap schedule', 'Add --disable-overlap-schedule, or start without --enable-lora'],
  ['--enable-eplb requires a paged HiCache.', 'Meet the condition ("requires a paged HiCache"), or start without'],
  ['--enable-eplb is not supported with PP: page_size would vary', 'one of --enable-eplb and --pp-size:'],
  ['This runner does not support PP.', 'Start without --pp-size'],
  ['Symm mem is not supported on this device', 'Start without --enable-symm-mem'],
  ['--enable-eplb requires two nodes, but got nnodes=1, ep_size=1', 'or start without --enable-eplb'],
])('the refusal "%s" is followed in its own direction', async (message, advice) => {
  expect((await firstAction('raise ValueError(', `ValueError: ${message}`)).text).toContain(advice);
});

test.each([
  ['assert self.max_lora_rank > 0', 'Set --max-lora-rank as the error requires ("requires max_lora_rank > 0")'],
  ['assert self.page_size == 1', 'Set --page-size 1,'],
  ['assert not self.enable_mixed_chunk', 'Remove --enable-mixed-chunk,'],
  ['assert self.enable_dp_attention', 'Add --enable-dp-attention,'],
  ['assert self.lora_paths is None', 'Remove --lora-paths,'],
])('a bare "%s" gives its setting', async (statement, advice) => {
  expect((await firstAction(statement, 'AssertionError')).text).toContain(advice);
});

test('a bug in the code that checks the settings is no refusal', async () => {
  const frames = ['sglang/launch_server.py:<module>', 'sglang/srt/server_args.py:__post_init__'];
  const { incidents } = await diagnose(traceback(frames, "AttributeError: 'NoneType' object has no attribute 'size'"));
  expect(incidents[0].rootCause.id).toBe('unhandled-exception');
});
