import { set } from '../deployment/change.js';
import type { Deployment } from '../deployment/deployment.js';
import type { Sighting } from '../model/observed.js';
import type { Advice, Matcher } from '../model/rule.js';
import { deploymentAt, verifiedBy } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';

const DEFAULT_SECONDS = 300;

/** The whole run is in the log, and no request has got through. The path is then likelier than load. */
function neverWorked({ run, worker }: Sighting): boolean {
  return run.launch !== null && !worker.work.some(({ to }) => to.order > (run.ready?.order ?? Infinity));
}

function waitLonger(sighting: Sighting, variable: string, side: string): { words: string; changes: Advice['changes'] } {
  const [waited = DEFAULT_SECONDS] = figures(sighting, /timed out after (\d+)/);
  // A timer that was set below the default is somebody's way to shed load.
  const longer = Number(waited) >= DEFAULT_SECONDS ? set(deploymentAt(sighting), variable, 2 * Number(waited)) : null;
  return {
    words: longer ? ` If callers can wait, set ${longer.text} on ${side}.` : '',
    changes: longer?.changes.map((change) => ({ ...change, target: side })),
  };
}

function noDestination(sighting: Sighting): Advice {
  const { words, changes } = waitLonger(sighting, 'SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT', 'prefill');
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

function noKv(sighting: Sighting): Advice[] {
  const { words, changes } = waitLonger(sighting, 'SGLANG_DISAGGREGATION_WAITING_TIMEOUT', 'decode');
  return [
    ...(neverWorked(sighting) ? [brokenPath(deploymentAt(sighting))] : []),
    {
      text: `Fetch prefill's log: the KV never came, so look for a backlog, a crash or a failed send.${words}`,
      verify: '#transfer-req on decode falls to 0 between bursts.',
      changes,
    },
  ];
}

function timer(state: string, notices: string[], advice: Matcher['advice']): Matcher[] {
  const phrases = [`in KVPoll.${state}`];
  const summary = ({ text }: Sighting): string => text.replace(/Request \d+ /, 'requests ');
  return [
    { on: ['transfer'], phrases, strength: 'placed', harm: 'failed', ledger: 'transfer', summary, advice },
    { phrases, strength: 'placed', harm: 'failed', advice },
    // Printed once for each process, so these are never counted as requests.
    {
      phrases: notices,
      strength: 'generic',
      harm: 'failed',
      inWarnings: true,
      summary: `requests time out in KVPoll.${state}`,
      advice,
    },
  ];
}

export const pdHandshakeTimeout = defineRule({
  id: 'pd-handshake-timeout',
  title: 'PD handshake timeout',
  explanation:
    'The server that reads prompts and the one that writes answers did not pair up in time to hand requests over.',
  kind: 'cause',
  family: 'failed-request',
  source: 'python/sglang/srt/disaggregation/common/conn.py',
  matchers: [
    ...timer('Bootstrapping', ['Some requests timed out when bootstrapping'], noDestination),
    ...timer('WaitingForInput', ['Some requests fail to receive KV Cache transfer done', ' waiting_timeout'], noKv),
  ],
  explains: [{ effects: ['self', 'client-abort', 'failed-request'], scope: 'peers', withinSeconds: 120 }],
  // SGLang's PD timers run for 300 s, so they can fire long after the cause has gone.
  showsWithinSeconds: 330,
  lookalikes: ['unbounded-queue', 'kv-cache-exhausted', 'scheduler-hang'],
  restart: ({ findings }) =>
    findings.some(({ harm }) => harm === 'down')
      ? null
      : { answer: 'unknown', reason: 'not this side, which only waited. The other needs one if it has hung' },
});
