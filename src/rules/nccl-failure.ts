import { set } from '../deployment/change.js';
import { timeOf } from '../model/entry.js';
import type { Sighting } from '../model/observed.js';
import type { Subject } from '../model/recognition.js';
import type { Finding, Story } from '../model/finding.js';
import type { Advice } from '../model/rule.js';
import { formatDuration } from '../text/wording.js';
import * as cure from './nccl-failure/advice.js';
import { deploymentAt, fitted } from './shared/cures.js';
import { endsInside, isCut, isSegfault, probableEnd } from './shared/cut-short.js';
import { defineRule } from './shared/define.js';
import { all, figures, ofType, passesThrough, struckAtStart } from './shared/exceptions.js';
import { withReason } from './shared/neighbours.js';

const ID = 'nccl-failure';
/** A peer that closed its end has died of something else. */
const PEER_CLOSED = /closed by (?:remote )?peer|reset by peer|Broken pipe|[Ff]ailed to recv|remote process exited/;
const SETTING_UP = /:(?:ncclCommInit\w*|init_process_group|_create_c10d_store)$|libnccl|librccl|libhccl|gloo::/;
const JOINING = /Init (?:torch distributed|parallel|nccl) begin/;
/** Ranks that can reach each other join within seconds. */
const LONG_JOIN = 60_000;

const ownError = ({ text }: Subject): boolean => !PEER_CLOSED.test(text) && !text.startsWith('terminate called');
const raised = { when: ownError, strength: 'placed', harm: 'fault' } as const;
/** NCCL's reason is a warning before its error, or the line under "Last error". It can also carry on after one. */
const reason = { when: ownError, harm: 'disruption' } as const;

/** A traceback that is cut before any telling frame, after a long wait for the other ranks. */
function cutWhileJoining(sighting: Sighting): Finding[] {
  const joining = sighting.above.find(({ text }) => JOINING.test(text));
  const waited = joining ? timeOf(sighting.first) - timeOf(joining) : 0;
  if (!joining || !isCut(sighting) || waited < LONG_JOIN || sighting.run.lastProgress?.order !== joining.order)
    return [];
  const summary = `a rank fails after waiting ${formatDuration(waited / 1000)} for the others to join; its traceback is cut short`;
  return probableEnd(ID, sighting, { summary, marks: [sighting.first, joining] });
}

/** For the findings that have no error line. */
function advise({ root: { sighting } }: Story): Advice[] {
  if (!sighting || sighting.ruleId === ID) return [];
  const deployment = deploymentAt(sighting);
  if (!isSegfault(sighting)) return cure.joinNodes(deployment, sighting);
  return [
    cure.toConnect(
      'Start with NCCL_DEBUG=INFO, which shows the last step before the crash. If that loads a network plugin, set NCCL_NET_PLUGIN=none; otherwise install the NCCL version that PyTorch pins.',
      set(deployment, 'NCCL_DEBUG', 'INFO'),
    ),
  ];
}

export const ncclFailure = defineRule({
  id: ID,
  title: 'Collective communication failure',
  explanation: 'The GPUs that share the model could not communicate with each other.',
  kind: 'cause',
  family: 'stall',
  source: 'PyTorch: torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp',
  matchers: [
    {
      phrases: ['Watchdog caught collective operation timeout'],
      strength: 'placed',
      harm: 'fatal',
      summary(sighting) {
        const [operation = 'a collective'] = figures(sighting, /OpType=(\w+)/);
        const [milliseconds] = figures(sighting, /Timeout\(ms\)=(\d+)/);
        return `NCCL's watchdog: ${operation} timed out${milliseconds ? ` after ${Number(milliseconds) / 1000} s` : ''}`;
      },
      advice: fitted(cure.findTheAbsentRank),
    },
    {
      // A rank that only saw another one go. The error itself is usually in that rank's lines.
      phrases: ['remote process exited'],
      strength: 'echo',
      harm: 'fault',
      probable: true,
      advice: fitted((deployment, sighting) => [
        cure.toConnect(
          "Fetch every node's log and journalctl -k from just before: this rank only saw another go, and the first to fail has the cause.",
        ),
        cure.chooseInterface(deployment, sighting),
      ]),
    },
    {
      ...reason,
      phrases: ['Failed to bind NVLink SHARP', 'transport/nvls.cc'],
      pattern: /^(?!.*out of memory).*(?:WARN|Failed)/,
      advice: fitted(cure.withoutNvls),
    },
    {
      ...reason,
      phrases: ['Got completion from peer', 'Got completion with error', 'Call to ibv_modify_qp failed'],
      pattern: /NET\/IB|ibv_/,
      advice: fitted(cure.checkRdma),
    },
    {
      ...reason,
      phrases: ['Call to ibv_reg_mr', 'Call to ibv_create_'],
      advice: {
        text: 'Lift the limit on locked memory, which RDMA needs: docker run --ulimit memlock=-1, or LimitMEMLOCK=infinity in a systemd unit.',
        verify: 'ulimit -l prints "unlimited" where the server runs.',
        changes: [{ target: 'container', setting: 'memlock', value: '-1' }],
      },
    },
    {
      ...reason,
      phrases: ['socketStartConnect', 'socketPollConnect', 'no socket interface found'],
      advice: fitted(cure.chooseInterface),
    },
    // DeepEP's kernel gives up with a trap, which PyTorch then reports as a launch failure.
    { phrases: ['DeepEP timeout'], harm: 'fault', advice: fitted(cure.deepEpTimeout) },
    {
      phrases: ['Out of static heap memory'],
      harm: 'fault',
      advice: fitted((deployment) =>
        cure.toConnect(
          "Set MORI_SHMEM_HEAP_SIZE=8G, or twice what it is now: mori's heap, 4 GB by default, cannot hold the expert buffers. It takes GPU memory.",
          set(deployment, 'MORI_SHMEM_HEAP_SIZE', '8G'),
        ),
      ),
    },
    {
      phrases: ['HCCL_BUFFSIZE is too SMALL'],
      harm: 'fault',
      advice: fitted((deployment, sighting) => {
        const [needed] = figures(sighting, /\) ?= ?(\d{1,6}) ?MB/);
        const larger = needed ? set(deployment, 'HCCL_BUFFSIZE', Number(needed) + 1) : null;
        const words = larger ? `Set ${larger.text}` : 'Double HCCL_BUFFSIZE';
        return cure.toConnect(
          `${words} on every node: HCCL's buffer, in MB, cannot hold a batch of expert traffic. It takes NPU memory.`,
          larger,
        );
      }),
      restart: { answer: 'does-not-help', reason: 'the buffer would be too small again; enlarge it first' },
    },
    {
      phrases: ['Getting socket times out'],
      harm: 'fault',
      advice: fitted((deployment) =>
        cure.toConnect(
          "Set HCCL_CONNECT_TIMEOUT=1800 on every node: a rank came too late for HCCL. If it still fails, look in the other nodes' logs for one that died.",
          set(deployment, 'HCCL_CONNECT_TIMEOUT', 1800),
        ),
      ),
    },
    {
      phrases: ['Failed to initialize the HCCP process', 'Failed to bind the IP port'],
      harm: 'fault',
      advice: fitted((deployment) =>
        cure.toConnect(
          "Look for an earlier server on these NPUs (npu-smi info): it holds HCCL's ports. To run two, set HCCL_HOST_SOCKET_PORT_RANGE=auto and HCCL_NPU_SOCKET_PORT_RANGE=auto.",
          set(deployment, 'HCCL_HOST_SOCKET_PORT_RANGE', 'auto'),
          set(deployment, 'HCCL_NPU_SOCKET_PORT_RANGE', 'auto'),
        ),
      ),
    },
    { ...raised, phrases: ['DeepEP error'], advice: fitted(cure.deepEpTimeout) },
    {
      ...raised,
      phrases: [
        'nvshmem_init',
        'nvshmem setup connections failed',
        'NVSHMEM error',
        ': non-zero status: ',
        'ibgda_get_state()',
      ],
      advice: cure.nvshmem,
    },
    { ...raised, phrases: ['op.preamble.length <= op.nbytes'], advice: fitted(cure.outOfStep) },
    {
      ...raised,
      phrases: ['ms for recv operation', 'ms for send operation', 'watchdog got stuck'],
      advice: fitted(cure.findTheAbsentRank),
    },
    {
      ...raised,
      phrases: ['gloo/transport'],
      pattern: /(?:Read|Write) error/,
      advice: (sighting) => {
        const [peer = 'a peer'] = figures(sighting, /error (\[[\w.:-]{3,60}\])/);
        return cure.toConnect(
          `Fetch the log and journalctl -k of the node at ${peer}: it stopped answering in mid-run. If it was well, look for a link that dropped or a firewall that ends idle connections.`,
        );
      },
    },
    { ...raised, phrases: ['Gloo connectFullMesh failed', 'gloo/transport'], advice: fitted(cure.chooseInterface) },
    {
      ...raised,
      phrases: [
        ...['DistStoreError', 'DistNetworkError', 'The client socket has timed out', 'clients joined'],
        ...['RuntimeError: Socket Timeout', 'worker ports from node 0'],
      ],
      advice: fitted(cure.joinNodes),
    },
    { ...raised, phrases: ['unhandled system error', 'ncclSystemError'], advice: fitted(cure.systemError) },
    { ...raised, phrases: ['unhandled cuda error', 'ncclUnhandledCudaError'], advice: fitted(cure.cudaError) },
    {
      ...raised,
      phrases: [
        ...['NCCL error', 'NCCL Error', 'RCCL error', 'HCCL error', 'HCCL function error', 'DistBackendError'],
        ...['NCCL communicator was aborted', 'ncclInternalError', 'ncclRemoteError', 'ncclInvalidUsage'],
      ],
      advice: fitted(cure.anyFailure),
    },
    {
      ...raised,
      on: ['exception'],
      when: all(
        ofType(/RuntimeError|TimeoutError|socket\./),
        passesThrough(/distributed_c10d|pynccl|rendezvous\.py/, 1),
        ({ text }) => !PEER_CLOSED.test(text) && /time|connect|socket|resolve|address/i.test(text),
      ),
      advice: fitted(cure.joinNodes),
    },
  ],
  review: withReason,
  find(log) {
    const inside = endsInside(log, ID, SETTING_UP);
    const others = log.sightings.filter((sighting) => !inside.some((finding) => finding.sighting === sighting));
    return [...inside, ...others.flatMap(cutWhileJoining)];
  },
  lookalikes: ['host-oom', 'gpu-hardware'],
  advise,
  restart: ({ root: { sighting, harm, worker, run } }) =>
    // In a fragment only the frames show that the server never came up.
    sighting && harm === 'down' && run === worker.runs.at(-1) && !sighting.duringStart && struckAtStart(sighting)
      ? {
          answer: 'unknown',
          reason: 'the ranks could not connect at start-up, and the log does not show whether they will next time',
        }
      : null,
});
