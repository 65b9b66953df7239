import { set } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { deploymentAt, verifiedBy } from '../advice/wording.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';

const DEFAULT_SECONDS = 300;

/** The whole run is in the log, and no request has got through. The path is then likelier than load. */
function neverWorked({ run, worker }: Match): boolean {
  return run.launch !== null && !worker.work.some(({ to }) => to.order > (run.ready?.order ?? Infinity));
}

function waitLonger(match: Match, variable: string, side: string): { words: string; changes: Advice['changes'] } {
  const [waited = DEFAULT_SECONDS] = figures(match, /timed out after (\d+)/);
  // A timer that was set below the default is somebody's way to shed load.
  const longer = Number(waited) >= DEFAULT_SECONDS ? set(deploymentAt(match), variable, 2 * Number(waited)) : null;
  return {
    words: longer ? ` If callers can wait, set ${longer.text} on ${side}.` : '',
    changes: longer?.changes.map((change) => ({ ...change, target: side })),
  };
}

export function cureBootstrapTimeout({ match }: Situation): Advice {
  const { words, changes } = waitLonger(match, 'SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT', 'prefill');
  return {
    text: `Fetch decode's log: it never answered, so look for a full KV pool, a crash, or a closed bootstrap port.${words}`,
    verify: '#bootstrap-req on prefill falls to 0 between bursts.',
    changes,
  };
}

function brokenPath({ flags }: Deployment): Advice {
  const choose =
    flags.get('--disaggregation-transfer-backend') === 'nixl'
      ? 'set UCX_NET_DEVICES on both sides to RDMA ports that reach each other, such as mlx5_0:1'
      : 'set --disaggregation-ib-device on both sides to NICs that reach each other';
  return verifiedBy('A test request through the router completes.')(
    `No KV has arrived since this server started, so suspect the path: ${choose}. Prefill's log has the transport's own errors.`,
  );
}

export function cureWaitingTimeout({ deployment, match }: Situation): Advice[] {
  const { words, changes } = waitLonger(match, 'SGLANG_DISAGGREGATION_WAITING_TIMEOUT', 'decode');
  return [
    ...(neverWorked(match) ? [brokenPath(deployment)] : []),
    {
      text: `Fetch prefill's log: the KV never came, so look for a backlog, a crash or a failed send.${words}`,
      verify: '#transfer-req on decode falls to 0 between bursts.',
      changes,
    },
  ];
}

export const describeTimedOutRequests = ({ text }: Match): string => text.replace(/Request \d+ /, 'requests ');

export const pdHandshakeTimeoutDetector = defineDetector({
  restart: ({ findings }) =>
    findings.some(({ harm }) => harm === 'down')
      ? null
      : { answer: 'unknown', reason: 'not this side, which only waited. The other needs one if it has hung' },
});
