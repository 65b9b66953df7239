import { defineRule } from './shared/define.js';
import { sameProcessServed } from './shared/exclusions.js';
import { againIfAtStart, lastResort } from './shared/last-resort.js';
import { withReason } from './shared/neighbours.js';
import { KNOWN_ERRORS } from './unhandled-exception/known-errors.js';

export const unhandledException = defineRule({
  id: 'unhandled-exception',
  title: 'Unhandled exception',
  explanation: "The server's code ran into an error that it does not handle.",
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/managers/scheduler.py',
  matchers: [
    ...KNOWN_ERRORS,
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
        'CHECK_EQ(',
      ],
      strength: 'generic',
      harm: 'fault',
      advice: lastResort,
    },
    { on: ['exception'], fallback: true, strength: 'generic', harm: 'fault', anyProgram: true, advice: lastResort },
    { phrases: ['what():', 'LLVM ERROR: '], strength: 'generic', harm: 'fault', anyProgram: true, advice: lastResort },
    {
      phrases: ['] Check failed'],
      pattern: /(?:^|\s)F\d{4} /,
      strength: 'generic',
      harm: 'fault',
      anyProgram: true,
      summary: ({ text }) => text.replace(/^.{0,60}? ([\w.-]{1,80}:\d+)\] /, '$1: '),
      advice: lastResort,
    },
    {
      phrases: ['panicked at'],
      strength: 'generic',
      harm: 'fault',
      anyProgram: true,
      // From Rust 1.73 the message is on the next line.
      summary: ({ text, following: [message] }) => (text.endsWith(':') && message ? `${text} ${message}` : text),
      advice(sighting) {
        const [message] = sighting.following;
        return lastResort(sighting.text.endsWith(':') && message ? { ...sighting, text: message } : sighting);
      },
    },
  ],
  review: withReason,
  lookalikes: ['gpu-oom', 'host-oom'],
  ruleOut: sameProcessServed,
  restart: againIfAtStart,
});
