import { remove, set } from '../../../deployment/change.js';
import { numberFlag, type Deployment } from '../../../deployment/deployment.js';
import type { Match } from '../../../model/observed.js';
import type { Advice } from '../../../model/rule.js';
import type { Situation } from '../../advice/situation.js';
import { verifiedBy } from '../../advice/wording.js';
import { isSegfault } from '../../findings/cut-short.js';
import { figures, struckAtStart } from '../../errors/exceptions.js';
import { bypassInUse } from '../../advice/features.js';
import { buildBefore, PRECOMPILE_DEEPGEMM } from '../../advice/kernel-builds.js';

/** What SGLang's multi-node examples pass, where ranks load and compile at different speeds. */
const PATIENT_SECONDS = 3600;

const toConnect = verifiedBy('The server reaches "ready to roll" and answers a request.');
const toFind = verifiedBy('One rank shows an earlier error, or a different stack in py-spy dump.');

/** Without the arguments line, one node cannot be told from several. */
function isOneNode({ flags }: Deployment): boolean {
  return flags.get('--nnodes') === 1;
}

function peerIn(match: Match): string | undefined {
  return figures(match, /(\[[\w.:-]{3,60}\]:\d+|(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?)/)[0];
}

export function chooseInterface({ deployment, match }: Situation): Advice {
  if (isOneNode(deployment)) {
    const changes = [set(deployment, 'GLOO_SOCKET_IFNAME', 'lo'), set(deployment, 'NCCL_SOCKET_IFNAME', 'lo')];
    const words = changes.flatMap((change) => change?.text ?? []).join(' and ');
    return toConnect(
      `Set ${words}: the ranks share a host, and the interface that they chose does not connect them.`,
      ...changes,
    );
  }
  const library = deployment.vendor === 'ascend' ? 'HCCL' : 'NCCL';
  const peer = peerIn(match);
  const failed = !peer
    ? ''
    : peer.includes('127.')
      ? ` A rank announced ${peer}, which is local.`
      : ` ${peer} could not be reached.`;
  return toConnect(
    `On every node, set GLOO_SOCKET_IFNAME and ${library}_SOCKET_IFNAME to the interface that reaches the others (ip -br addr), and open the firewall between them.${failed}`,
  );
}

export function joinNodes(situation: Situation): Advice[] {
  const { deployment, match } = situation;
  const [joined, all] = figures(match, /(\d{1,6})\/(\d{1,6}) clients joined/);
  const count = joined ? `Only ${joined} of ${all} ranks joined. ` : '';
  if (isOneNode(deployment))
    return [
      toFind(
        `${count}Look above for an error on the missing ranks, and check that ${deployment.smi} shows all the GPUs.`,
      ),
      chooseInterface(situation),
    ];
  const { nodes } = deployment.parallel;
  return [
    toConnect(
      `${count}Start ${nodes > 1 ? `all ${nodes} nodes` : 'every node'} together, each with its own --node-rank and the same --dist-init-addr. That is node 0's address, and the others must be able to reach its port.`,
    ),
    chooseInterface(situation),
  ];
}

export function findTheAbsentRank({ deployment, match }: Situation): Advice[] {
  const build = buildBefore(match);
  const slow = build || struckAtStart(match);
  const seconds = Math.max(PATIENT_SECONDS, 2 * (numberFlag(deployment, '--dist-timeout') ?? 0));
  const longer = slow ? set(deployment, '--dist-timeout', seconds) : null;
  const bypass = bypassInUse(deployment);
  const logs = isOneNode(deployment) ? 'this log and journalctl -k' : "every node's log and journalctl -k";
  const why = build ? 'a rank was compiling a kernel' : 'at start-up one rank can be loading or compiling';
  return [
    ...(longer
      ? [
          toConnect(
            `Set ${longer.text} on every node: ${why} for longer than the others wait. If it still fails, look in ${logs} for a rank that died.`,
            longer,
          ),
        ]
      : []),
    toFind(
      `Fetch ${logs} from a full timeout earlier: one rank never joined this collective, and why it stopped is there. A longer timeout only delays the error.`,
    ),
    ...(bypass && !slow
      ? [
          toFind(
            `If no rank shows an error: ${bypass.words}, since ${bypass.feature} can put ranks out of step.`,
            bypass.change,
          ),
        ]
      : []),
  ];
}

export function ranksOutOfStep({ deployment }: Situation): Advice {
  const bypass = bypassInUse(deployment);
  const why = 'the ranks ran different collectives, which is no network fault';
  return bypass
    ? toConnect(`${bypass.words}, or upgrade SGLang: ${why}.`, bypass.change)
    : toConnect(`Give every node the same SGLang release and flags, the latest if you can: ${why}.`);
}

export function withoutNvls({ deployment }: Situation): Advice {
  // Either flag makes SGLang overwrite the variable.
  const flags = ['--enable-nccl-nvls', '--enable-symm-mem'].flatMap(
    (flag) => (deployment.flags.get(flag) && remove(deployment, flag)) || [],
  );
  const off = set(deployment, 'NCCL_NVLS_ENABLE', 0);
  const first = flags.length > 0 ? `Remove ${flags.map(({ text }) => text).join(' and ')}, and set` : 'Set';
  return toConnect(
    `${first} NCCL_NVLS_ENABLE=0: NCCL cannot use NVLink SHARP here. Restarting the host's Fabric Manager, with the GPUs idle, may bring it back.`,
    ...flags,
    off,
  );
}

function showTheStep(deployment: Deployment): Advice {
  const debug = set(deployment, 'NCCL_DEBUG', 'WARN');
  return verifiedBy('The new log has the reason, and sgltriage names its cure.')(
    debug
      ? `Start again with ${debug.text}, which prints the call that fails.`
      : "Read CANN's own log, under ~/ascend/log, which has the call that fails.",
    debug,
  );
}

export function ncclSystemError(situation: Situation): Advice[] {
  const { deployment } = situation;
  if (deployment.parallel.nodes > 1) return [chooseInterface(situation), showTheStep(deployment)];
  return [
    {
      ...toConnect(
        'In a container, give NCCL shared memory with docker run --shm-size 32g or --ipc=host: that is the usual reason. Otherwise start with NCCL_DEBUG=WARN, which prints the call that fails.',
      ),
      changes: [{ target: 'container', setting: 'shm-size', value: '32g' }],
    },
    chooseInterface(situation),
  ];
}

export function ncclCudaError({ deployment, match }: Situation): Advice[] {
  const direct = set(deployment, 'NCCL_P2P_DISABLE', 1);
  const memory = toConnect(
    'Lower --mem-fraction-static by 0.05: NCCL allocates GPU memory of its own, and gives this error when none is left.',
  );
  const peers = toConnect(
    `Check with ${deployment.smi} that the GPUs are free and the driver is new enough for this build. Then try NCCL_P2P_DISABLE=1, for GPUs that cannot reach each other's memory.`,
    direct,
  );
  // Communicators are made before any weight is loaded.
  const early = struckAtStart(match) && !deployment.resolved.weightsGb;
  return [early ? peers : memory, showTheStep(deployment)];
}

export function anyCollectiveFailure(situation: Situation): Advice[] {
  const { deployment, match } = situation;
  return struckAtStart(match) && !isOneNode(deployment)
    ? [chooseInterface(situation), showTheStep(deployment)]
    : [showTheStep(deployment), chooseInterface(situation)];
}

export function deepEpTimeout({ deployment }: Situation): Advice[] {
  const others = isOneNode(deployment) ? "the other ranks' lines" : "the other nodes' logs";
  return [
    toFind(
      `A rank came too late for DeepEP. If ${others} show no crash, it was probably compiling: on each node, ${PRECOMPILE_DEEPGEMM}.`,
    ),
    ...(isOneNode(deployment) ? [] : [setUpNvshmem()]),
  ];
}

export function setUpNvshmem(): Advice {
  return verifiedBy("DeepEP's own tests/test_low_latency.py passes between the nodes.")(
    'On every node, set NVSHMEM_HCA_LIST to the RDMA NICs (on RoCE, NVSHMEM_IB_GID_INDEX too). DeepEP also needs IBGDA: the nvidia module option PeerMappingOverride=1, or gdrdrv loaded.',
  );
}

export function enlargeHcclBuffer({ deployment, match }: Situation): Advice {
  const [needed] = figures(match, /\) ?= ?(\d{1,6}) ?MB/);
  const larger = needed ? set(deployment, 'HCCL_BUFFSIZE', Number(needed) + 1) : null;
  const words = larger ? `Set ${larger.text}` : 'Double HCCL_BUFFSIZE';
  return toConnect(
    `${words} on every node: HCCL's buffer, in MB, cannot hold a batch of expert traffic. It takes NPU memory.`,
    larger,
  );
}

export function ncclWithoutErrorLine(situation: Situation<Match | undefined>): Advice | Advice[] {
  const { deployment, match } = situation;
  if (!match || match.ruleId === 'nccl-failure') return [];
  if (!isSegfault(match)) return joinNodes({ ...situation, match });
  return toConnect(
    'Start with NCCL_DEBUG=INFO, which shows the last step before the crash. If that loads a network plugin, set NCCL_NET_PLUGIN=none; otherwise install the NCCL version that PyTorch pins.',
    set(deployment, 'NCCL_DEBUG', 'INFO'),
  );
}
