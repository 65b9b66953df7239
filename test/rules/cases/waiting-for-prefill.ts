import { fixtureText } from '../../support/cli.js';
import type { RuleCases } from '../../support/rule-cases.js';

const decodeSideOf = (name: string) =>
  fixtureText(name)
    .split('\n')
    .filter((line) => line.includes(' serve_decode.sh['));

export default {
  fires: {
    'the meltdown seen from decode alone': { log: decodeSideOf('queue-meltdown'), says: "Add prefill's log" },
    'the same on a build that logs no abort': {
      log: decodeSideOf('queue-meltdown').filter((line) => !/abort/i.test(line)),
      as: 'warning',
      says: 'wait on decode for KV',
    },
  },
  nearMisses: {
    'a burst that drains': { log: decodeSideOf('burst-that-drains') },
    'cancels with nothing waiting': { log: decodeSideOf('aborts-without-backlog') },
    'the meltdown with both sides': { log: fixtureText('queue-meltdown'), is: 'unbounded-queue' },
  },
} satisfies RuleCases;
