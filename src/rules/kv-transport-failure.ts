import type { Advice, Story } from '../model/rule.js';
import { workAfter } from '../track/history.js';
import { defineRule } from './shared/define.js';
import { figures, passesThrough } from './shared/exceptions.js';
import { involvedServers } from './shared/exclusions.js';
import { sightingsOf } from './shared/findings.js';

const ID = 'kv-transport-failure';
const TRANSPORT_FILES = [
  'ucx_backend',
  'ucx_utils',
  'nixl_agent',
  'worker_pool',
  'rdma_transport',
  'rdma_endpoint',
  'rdma_context',
  'tcp_transport',
  'nvlink_transport',
  'ascend_direct_transport',
  'multi_transport',
  'transfer_task',
  'transfer_engine',
  'transfer_engine_py',
  'transfer_metadata',
  'transfer_metadata_plugin',
];

const HINTS: readonly [RegExp, string][] = [
  [
    /protection error|access error|register.{0,20}memory|Bad address/i,
    'The KV buffers are not usable by the transport: check that nvidia-peermem is loaded, that memlock is unlimited (ulimit -l) and that Mooncake is up to date.',
  ],
  [
    /Cannot assign requested address/,
    "The host has run out of local ports: turn on Mooncake's TCP connection pool, or use RDMA.",
  ],
  [
    /retry counter exceeded|timed? ?out/i,
    'Packets are not getting through: check the link, the GID index and that both NICs are on the same fabric.',
  ],
];

const BLACKLIST_ADVICE =
  ' One failed send blacklists the peer even if it is alive: restart decode so that it registers again.';

function advise({ findings }: Story): Advice[] {
  const sightings = sightingsOf(findings).filter(({ ruleId }) => ruleId === ID);
  const first = (pattern: RegExp): string | undefined =>
    sightings.map((sighting) => figures(sighting, pattern)[0]).find(Boolean);
  const nic = first(/(?:local_nic: |RNIC \S{1,80}@|not active: )([\w.-]{1,40})/);
  const peer = first(/(?:peer_nic: |[Ss]ession | to )((?:\d{1,3}\.){3}\d{1,3}:\d+(?:@\w+)?|[\w.-]{1,80}:\d{2,5}\b)/);
  const hint = HINTS.find(([pattern]) => sightings.some(({ text }) => pattern.test(text)))?.[1];
  const blacklisted = sightings.some(({ text }) => /^Session |is not alive/.test(text));
  const actions = [
    {
      text:
        `Check the KV path${nic ? ` from NIC ${nic}` : ''}${peer ? ` to ${peer}` : ' between prefill and decode'}: link state (ibv_devinfo), port counters and --disaggregation-ib-device. ${hint ?? ''}`.trim() +
        (blacklisted ? BLACKLIST_ADVICE : ''),
      verify: 'ib_write_bw between the two hosts runs clean, and a test request completes.',
    },
  ];
  if (sightings.every(({ matcher }) => matcher.strength === 'echo')) {
    actions.unshift({
      text: "These lines only echo an earlier failure. Fetch prefill's log from before them, with Mooncake's or NIXL's own lines.",
      verify: 'It shows the first failed send.',
    });
  }
  return actions;
}

export const kvTransportFailure = defineRule({
  id: ID,
  title: 'KV transport failure',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/disaggregation/mooncake/conn.py',
  matchers: [
    {
      stepId: 'send-failed',
      on: ['transfer'],
      pattern:
        /Failed to send|NIXL_ERR|NIXL transfer encountered|KV transfer (?:failed[: ]+\w|exceeded)|nixl\w{0,30}Error|Remote disconnect/,
      harm: 'failed',
      ledger: 'transfer',
    },
    {
      stepId: 'peer-blacklisted',
      on: ['transfer'],
      phrases: ['Decode instance could be dead'],
      strength: 'placed',
      harm: 'failed',
      ledger: 'transfer',
      summary: 'the peer is blacklisted, so every later send to it fails',
    },
    {
      stepId: 'transfer-failed',
      on: ['transfer'],
      phrases: ['Failed to get kvcache from prefill instance', 'NIXL KVSender Exception', 'NIXL KVReceiver Exception'],
      strength: 'echo',
      harm: 'failed',
      ledger: 'transfer',
      probable: true,
    },
    { phrases: ['Session '], pattern: /Session \S{1,100} failed\./, harm: 'disruption' },
    {
      phrases: TRANSPORT_FILES.map((file) => `${file}.cpp:`),
      pattern: /(?:^|\s)[EF]\d{4} \d\d:|Too many errors|mark it inactive/,
      harm: 'disruption',
      summary: ({ text }) =>
        text
          .replace(/^.{0,120}?\.cpp:\d+\] /, '')
          .replace(/\(opcode.{0,400}?local_nic: ([\w.-]+).{0,200}\):/, 'on $1:'),
    },
    {
      phrases: [
        'UCX  ERROR',
        'UCX ERROR',
        'NIXL_ERR',
        'NIXL transfer encountered',
        'Transfer thread failed',
        'Failed to send kv chunk',
        'Transfer Engine initialization failed',
        'Transport retry count exceeded',
        'Mooncake memory registration failed',
        'Failed to transfer data from',
        'Sync batch data transfer timeout',
        'KVTransferError',
      ],
      pattern: /^(?!.{0,200}(?:AbortReq|timed out after))/,
      harm: 'disruption',
    },
    {
      on: ['exception'],
      when: passesThrough(/\/(?:mooncake|nixl)\/(?:transfer_engine|_api)|mooncake_store\.py/, 1),
      strength: 'placed',
      harm: 'fault',
    },
  ],
  explains: [
    { effects: ['self', 'client-abort', 'failed-request'], scope: 'peers', withinSeconds: 90 },
    { effects: ['unhandled-exception', 'process-died', 'stall'], scope: 'run', withinSeconds: 10 },
  ],
  followsOutage: true,
  lookalikes: ['unbounded-queue', 'unhandled-exception', 'gpu-oom', 'host-oom', 'gpu-hardware'],
  ruleOut(story) {
    const decode = involvedServers(story).find(({ role }) => role === 'decode');
    const hasTransportError = story.findings.some(({ ruleId }) => ruleId === ID);
    return !hasTransportError &&
      decode &&
      workAfter(decode, story.end) &&
      !story.findings.some(({ harm }) => harm === 'down')
      ? { reason: 'no send failed, and decode went on receiving KV' }
      : null;
  },
  advise,
});
