import type { Link } from '../../model/finding.js';
import type { Family } from '../../model/cause-id.js';

/** What others suffer while a server is away. The router's breaker stays open for a minute after it is back. */
export const OUTAGE: Link = { effects: ['failed-request'], scope: 'peers', withinSeconds: 90, only: 'down' };
/** What follows when requests wait too long. */
const LONG_WAITS: Link = { effects: ['failed-request'], scope: 'peers', withinSeconds: 20 };

const DYING: readonly Link[] = [
  // A crash loop, or a server that hangs again soon after its restart.
  { effects: ['self'], scope: 'worker', withinSeconds: 120, only: 'down' },
  // The warm-up request gives up only after half an hour.
  { effects: ['teardown', 'stall'], scope: 'run', withinSeconds: 3600, only: 'down' },
  OUTAGE,
];

/** What any finding of a family can explain. */
export const FAMILY_LINKS: Record<Family, readonly Link[]> = {
  fault: [
    ...DYING,
    { effects: ['self', 'teardown', 'stall'], scope: 'peers', withinSeconds: 0, only: 'down' },
    { effects: ['fault'], scope: 'run', withinSeconds: 0, only: 'down' },
    // An error that the server survives still fails the request that met it.
    { effects: ['self', 'http-errors', 'cut-traceback'], scope: 'run', withinSeconds: 5 },
  ],
  stall: [
    ...DYING,
    { effects: ['self', 'teardown'], scope: 'peers', withinSeconds: 0, only: 'down' },
    // The other nodes notice at their own timeouts.
    { effects: ['stall'], scope: 'peers', withinSeconds: 600, only: 'down' },
    { effects: ['fault'], scope: 'run', withinSeconds: 30, only: 'down' },
    { effects: ['self', 'teardown'], scope: 'run', withinSeconds: 60 },
    {
      effects: ['unbounded-queue', 'request-slots-full', 'decode-saturated'],
      scope: 'worker',
      withinSeconds: 30,
      only: 'down',
    },
    LONG_WAITS,
  ],
  teardown: [
    { effects: ['teardown'], scope: 'run', withinSeconds: 3600, only: 'down' },
    { effects: ['peer-gone'], scope: 'peers', withinSeconds: 0, only: 'down' },
    OUTAGE,
  ],
  'failed-request': [],
  load: [{ ...LONG_WAITS, only: 'episode' }],
};
