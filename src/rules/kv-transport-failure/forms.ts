// The lines of Mooncake, NIXL, UCX and mori, and SGLang's reports of them.
import { set } from '../../deployment/change.js';
import type { Sighting } from '../../model/observed.js';
import type { Story } from '../../model/finding.js';
import type { Advice, Matcher } from '../../model/rule.js';
import { sightingsIn } from '../../track/lookup.js';
import { deploymentAt, fitted } from '../shared/cures.js';
import { passesThrough } from '../shared/exceptions.js';
import * as cure from './advice.js';
import { on, toTransfer } from './advice.js';

const TRANSPORT_FILES = [
  ...['worker_pool', 'rdma_transport', 'rdma_endpoint', 'rdma_context', 'tcp_transport', 'nvlink_transport'],
  ...['ascend_direct_transport', 'multi_transport', 'transfer_metadata', 'transfer_metadata_plugin'],
  ...['transfer_engine', 'transfer_engine_impl', 'transfer_engine_py'],
];
/** glog's error and fatal levels, and two warnings that take a NIC out of use. */
const GLOG_ERROR = /(?:^|\s)[EF]\d{4} \d\d:|Too many errors|mark it inactive/;

/** A line of the transport's own, without glog's head and the addresses of a slice. */
const native = {
  pattern: GLOG_ERROR,
  harm: 'disruption',
  summary: ({ text }: Sighting) =>
    text.replace(/^.{0,120}?\.cpp:\d+\] /, '').replace(/\(opcode.{0,400}?local_nic: ([\w.-]+).{0,200}\):/, 'on $1:'),
} as const;
const request = { stepId: 'send-failed', on: ['transfer'], harm: 'failed', ledger: 'transfer' } as const;

/** Warnings at start-up that foretell a failure. */
export const OMENS: readonly Matcher[] = [
  { phrases: ['GID is NULL'], harm: 'none', inWarnings: true, advice: cure.chooseGid },
  { phrases: ['No RDMA devices found'], harm: 'none', inWarnings: true, advice: fitted(cure.giveRdmaDevices) },
];

export function omenOf({ log, root }: Story): Sighting | undefined {
  return sightingsIn(log, root.run).find(({ matcher }) => OMENS.includes(matcher));
}

/** The advice for a line that says only that something failed. What an omen of the same run asks for comes first. */
function unlessForetold(advice: (sighting: Sighting, story: Story) => Advice | Advice[]): Matcher['advice'] {
  return (sighting, story) => {
    const omen = omenOf(story);
    const foretold = omen && OMENS.find((each) => each === omen.matcher)?.advice;
    return [omen && typeof foretold === 'function' ? foretold(omen, story) : [], advice(sighting, story)].flat();
  };
}

const checkPath = unlessForetold(cure.checkPath);
const couldNotStart = unlessForetold((sighting) =>
  deploymentAt(sighting).vendor === 'ascend'
    ? toTransfer(
        "Set ASCEND_MF_STORE_URL on both sides to tcp://, the first prefill node's address and a free port, and start prefill first.",
      )
    : cure.giveRdmaDevices(deploymentAt(sighting)),
);

export const BLACKLISTING: readonly Matcher[] = [
  {
    ...request,
    stepId: 'peer-blacklisted',
    phrases: ['Decode instance could be dead'],
    strength: 'placed',
    summary: 'the peer is blacklisted, so every later send to it fails',
    advice: unlessForetold((_, story) =>
      toTransfer(
        `Fetch prefill's log from before its first "Session … failed" line, where Mooncake says why the send${cure.pathIn(story)} failed, and check that decode is up.`,
      ),
    ),
  },
  { phrases: ['Session '], pattern: /Session \S{1,100} failed\./, harm: 'disruption', advice: checkPath },
];

/** Those with a cure of their own come first. */
export const FORMS: readonly Matcher[] = [
  {
    ...native,
    phrases: ['Cannot assign requested address'],
    pattern: /tcp_transport\.cpp|TcpTransport/,
    advice: fitted((deployment) => [
      toTransfer(
        "Set MC_TCP_ENABLE_CONNECTION_POOL=1 on prefill and decode, with a current Mooncake: over TCP it opens a socket for each transfer, and has used up the host's ports.",
        on(set(deployment, 'MC_TCP_ENABLE_CONNECTION_POOL', 1), 'prefill', 'decode'),
      ),
      ...cure.tryNixl(deployment),
    ]),
  },
  {
    ...native,
    phrases: ['Bad address'],
    pattern: /tcp_transport\.cpp/,
    advice: fitted((deployment) => [
      toTransfer(
        'Upgrade Mooncake on both sides (pip install -U mooncake-transfer-engine): this build has fallen back to TCP, and cannot send GPU memory over it.',
      ),
      ...cure.tryNixl(deployment),
    ]),
  },
  {
    ...native,
    // A paste can begin in the middle of one of these long lines.
    pattern: /retry_cnt|(?:^|\s)E\d{4} \d\d:/,
    phrases: ['local protection error', 'remote access error', 'Failed to register memory'],
    advice: fitted((deployment) => [cure.allowRegistration(deployment), ...cure.tryNixl(deployment)]),
  },
  {
    phrases: ['memory registration failed'],
    pattern: /NIXL|Mooncake/,
    harm: 'disruption',
    advice: fitted(cure.allowRegistration),
  },
  {
    ...native,
    phrases: ['transport retry counter exceeded'],
    advice: fitted((deployment, _, story) => [
      toTransfer(
        `Packets${cure.pathIn(story)} are lost. Set --disaggregation-ib-device on both sides to NICs on one fabric, and on RoCE set MC_GID_INDEX to the v2 entry in show_gids.`,
      ),
      toTransfer(
        'Where only NICs of the same name can reach each other, set MC_ENABLE_DEST_DEVICE_AFFINITY=1 on both sides.',
        on(set(deployment, 'MC_ENABLE_DEST_DEVICE_AFFINITY', 1), 'prefill', 'decode'),
      ),
    ]),
  },
  { ...native, phrases: ['Failed to modify QP to RTR'], advice: cure.chooseGid },
  {
    ...native,
    phrases: ['Failed to create QP'],
    advice: fitted((deployment) =>
      toTransfer(
        'Set MC_ENABLE_DEST_DEVICE_AFFINITY=1 on both sides, and upgrade Mooncake: the NIC has run out of queue pairs, and this makes fewer.',
        on(set(deployment, 'MC_ENABLE_DEST_DEVICE_AFFINITY', 1), 'prefill', 'decode'),
      ),
    ),
  },
  { ...native, phrases: ['No available RNIC'], advice: couldNotStart },
  {
    phrases: ['Sync batch data transfer timeout'],
    harm: 'disruption',
    advice: fitted((deployment, sighting, story) => [
      toTransfer(
        'Check that decode is up and that Mooncake uses RDMA, not TCP. If the link is only slow or busy, set MC_TRANSFER_TIMEOUT=120 on prefill: a send may take 30 s by default.',
        on(set(deployment, 'MC_TRANSFER_TIMEOUT', 120), 'prefill'),
      ),
      cure.checkPath(sighting, story),
    ]),
  },
  {
    on: ['exception'],
    phrases: ['Address family not supported'],
    when: passesThrough(/transfer_engine|mooncake/, 2),
    harm: 'fault',
    advice: toTransfer(
      'Enable IPv6 in the kernel and the container, or upgrade Mooncake (pip install -U mooncake-transfer-engine): it opens a kind of socket that this host lacks.',
    ),
  },
  {
    on: ['transfer', 'exception', 'other'],
    phrases: ['Increase SGLANG_DISAGG_STAGING_POOL_SIZE_MB'],
    harm: 'failed',
    advice: fitted((deployment) =>
      toTransfer(
        "Set SGLANG_DISAGG_STAGING_POOL_SIZE_MB=8192 on decode, twice the default, which takes GPU memory. Or halve prefill's --chunked-prefill-size: a chunk must fit the staging ring.",
        on(set(deployment, 'SGLANG_DISAGG_STAGING_POOL_SIZE_MB', 8192), 'decode'),
      ),
    ),
  },
  {
    phrases: ['Context corruption detected', 'Metadata unexpectedly not ready'],
    harm: 'failed',
    ledger: 'error',
    summary: "decode gets KV whose metadata is missing or is another request's",
    // The line is decode's, so prefill's flags are not known here.
    advice: {
      text: 'Upgrade SGLang on both sides: requests collide in the metadata buffer under load. Until then run prefill with --disable-overlap-schedule, which makes that rarer.',
      verify: 'The same load runs without the line.',
      changes: [{ target: 'prefill', setting: '--disable-overlap-schedule', value: '' }],
    },
  },
  {
    ...request,
    phrases: ['KV transfer exceeded SLA'],
    advice: fitted((deployment) =>
      toTransfer(
        'Raise SGLANG_MORI_TRANSFER_TIMEOUT_MS on prefill, or set it to 0, the default, which means no limit: a send took longer than it allows.',
        on(set(deployment, 'SGLANG_MORI_TRANSFER_TIMEOUT_MS', 0), 'prefill'),
      ),
    ),
  },
  {
    ...request,
    phrases: ['SQ full'],
    advice: fitted((deployment) =>
      toTransfer(
        "Set SGLANG_MORI_QP_PER_TRANSFER=8 on both sides, or lower prefill's --chunked-prefill-size: mori's send queues are full.",
        on(set(deployment, 'SGLANG_MORI_QP_PER_TRANSFER', 8), 'prefill', 'decode'),
      ),
    ),
  },
  {
    ...request,
    pattern: /NIXL_ERR|NIXL transfer encountered|nixl\w{0,30}Error|Remote disconnect|KVSender failed to /,
    advice: cure.checkUcx,
  },
  { ...request, pattern: /Failed to send|KV transfer failed[: ]+\w/, advice: checkPath },
  ...BLACKLISTING,
  {
    ...request,
    stepId: 'transfer-failed',
    phrases: ['Failed to get kvcache from prefill instance', 'NIXL KVSender Exception', 'NIXL KVReceiver Exception'],
    strength: 'echo',
    probable: true,
    advice: unlessForetold((sighting, story) => [
      {
        text: "These lines only echo an earlier failure. Fetch prefill's log from before them, with Mooncake's or NIXL's own lines.",
        verify: 'It shows the first failed send.',
      },
      sighting.text.includes('NIXL') ? cure.checkUcx() : cure.checkPath(sighting, story),
    ]),
  },
  {
    // The router logs the body of prefill's reply, which has prefill's own reason.
    on: ['router'],
    phrases: ['Failed to send kv chunk', 'Decode instance could be dead', 'NIXL_ERR'],
    harm: 'failed',
    summary: ({ text }) =>
      `prefill tells the router: ${/Failed to send[^"]*|Decode instance could[^"]*|NIXL_ERR\w*/.exec(text)?.[0]}`,
    advice: (_, story) =>
      toTransfer(
        `Fetch prefill's log from just before, where the transport says why the send${cure.pathIn(story)} failed, and check that decode is up.`,
      ),
  },
  { ...native, phrases: ['ucx_backend.cpp:', 'ucx_utils.cpp:', 'nixl_agent.cpp:'], advice: cure.checkUcx },
  {
    phrases: ['UCX  ERROR', 'UCX ERROR', 'NIXL_ERR', 'NIXL transfer encountered', 'Transport retry count exceeded'],
    harm: 'disruption',
    advice: cure.checkUcx,
  },
  { phrases: ['Transfer Engine initialization failed'], harm: 'disruption', advice: couldNotStart },
  { ...native, phrases: TRANSPORT_FILES.map((file) => `${file}.cpp:`), advice: checkPath },
  {
    phrases: ['Transfer thread failed', 'Failed to send kv chunk', 'Failed to transfer data from', 'KVTransferError'],
    pattern: /^(?!.{0,200}(?:AbortReq|timed out after))/,
    harm: 'disruption',
    advice: checkPath,
  },
  { ...native, phrases: ['transfer_task.cpp:'], advice: cure.checkStore },
  {
    on: ['exception'],
    when: passesThrough(/mooncake_store\.py/, 1),
    strength: 'placed',
    harm: 'fault',
    advice: cure.checkStore,
  },
  {
    on: ['exception'],
    when: passesThrough(/\/(?:mooncake|nixl)\/(?:transfer_engine|_api)|mooncake_transfer_engine\.py/, 1),
    strength: 'placed',
    harm: 'fault',
    advice: checkPath,
  },
];
