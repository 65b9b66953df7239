import { defineRule } from './shared/define.js';
import { raisedIn } from './shared/exceptions.js';
import { sameProcessServed } from './shared/exclusions.js';
import { withReason } from './shared/neighbours.js';

export const unhandledException = defineRule({
  id: 'unhandled-exception',
  title: 'Unhandled exception',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/managers/scheduler.py',
  matchers: [
    // PyTorch's own wording, which ties a bare line to this stack.
    {
      on: ['exception'],
      phrases: [
        'is invalid for input of size',
        'shapes cannot be multiplied',
        'must match the size of tensor',
        'must match the existing size',
        'expected scalar type',
        'out of bounds for dimension',
        'out of resource: shared memory',
        'CHECK_EQ(',
        'in AlignedAllocator',
      ],
      strength: 'generic',
      harm: 'fault',
    },
    { on: ['exception'], fallback: true, strength: 'generic', harm: 'fault', anyProgram: true },
    { phrases: ['what():', 'panicked at'], strength: 'generic', harm: 'fault', anyProgram: true },
  ],
  review: withReason,
  lookalikes: ['gpu-oom', 'host-oom'],
  ruleOut: sameProcessServed,
  advise({ root }) {
    const type = root.sighting?.exception?.type ?? 'error';
    const place = root.sighting && raisedIn(root.sighting);
    const when = root.sighting?.duringStart
      ? 'It fails at start-up, so a restart alone will not help.'
      : 'Look for the request that set it off (--crash-dump-folder saves them).';
    return [
      {
        text: `Search SGLang's issues for this ${type}${place ? ` in ${place}` : ''}, and try the latest release or the last one that worked. ${when}`,
        verify: 'The same start and requests run without the traceback.',
      },
    ];
  },
});
