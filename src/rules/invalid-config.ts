import { ARGUMENTS } from './invalid-config/arguments.js';
import { KERNELS } from './invalid-config/kernels.js';
import { MEMORY } from './invalid-config/memory.js';
import { PARALLEL } from './invalid-config/parallel.js';
import { PD } from './invalid-config/pd.js';
import { REFUSALS } from './invalid-config/refusals.js';
import { VALUES } from './invalid-config/values.js';
import { failsAgain } from './shared/cures.js';
import { defineRule } from './shared/define.js';

export const invalidConfig = defineRule({
  id: 'invalid-config',
  title: 'Invalid configuration',
  explanation: 'The server was started with settings that do not work with this model, hardware or release.',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/server_args.py',
  matchers: [...ARGUMENTS, ...MEMORY, ...VALUES, ...PD, ...PARALLEL, ...KERNELS, ...REFUSALS],
  // The other PD side lets go of a request that this side refused.
  explains: [
    {
      effects: ['client-abort', 'transfer-failed', 'http-errors'],
      scope: 'peers',
      withinSeconds: 20,
      perRequest: true,
    },
  ],
  lookalikes: ['gpu-oom', 'host-oom'],
  restart: failsAgain,
});
