import { at, launch, ready, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const probe = (second: number, asked: string) =>
  at(
    second,
    `Health check failed. Server couldn't get a response from detokenizer for last 20 seconds. tic start time: ${asked}. last_heartbeat time: 20:00:00`,
  );

export default {
  fires: {
    'a long pause that passes and fails nothing': {
      log: [serving(-20), probe(200, '20:03:00'), serving(230)],
      as: 'warning',
      says: 'health checks fail: no output for 3m 20s',
    },
    'probes that fail while batches go on': {
      log: [serving(0, 100), probe(100, '20:01:20'), serving(100)].flat().filter((line) => !line.includes('200 OK')),
      says: 'health checks fail: no output for 1m 40s',
    },
    'one probe that passes again': {
      log: [serving(-20), probe(25, '20:00:05'), serving(30)],
      as: 'warning',
      says: 'health checks fail: no output for 25 s',
    },
  },
  nearMisses: {
    'a stale heartbeat beside steady replies': { log: [serving(0, 100), probe(100, '20:01:20'), serving(100)] },
    'a slow start': { log: [launch(0), probe(200, '20:03:00'), ready(230), serving(231)] },
  },
} satisfies RuleCases;
