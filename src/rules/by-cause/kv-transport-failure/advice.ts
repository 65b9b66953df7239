import { set, type Change } from '../../../deployment/change.js';
import { deploymentOf } from '../../../deployment/deployment.js';
import type { Problem } from '../../../model/finding.js';
import type { Advice } from '../../../model/rule.js';
import { matchesIn } from '../../../track/history/lookup.js';
import type { Situation } from '../../advice/situation.js';
import { verifiedBy } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';
import { matchesOf } from '../../findings/findings.js';

export const toTransfer = verifiedBy('A test request through the router completes.');

/** The same change for the sides named, whichever of them printed the line. */
function on(change: Change | null, ...targets: string[]): Change | null {
  return (
    change && { ...change, changes: targets.flatMap((target) => change.changes.map((each) => ({ ...each, target }))) }
  );
}

/** ` from NIC mlx5_2 to 10.0.0.9:15001`, as far as any line of the problem names them. */
function pathIn({ findings, root }: Problem): string {
  const matches = matchesOf(findings).filter(({ ruleId }) => ruleId === root.ruleId);
  const first = (pattern: RegExp): string | undefined =>
    matches.map((match) => figures(match, pattern)[0]).find(Boolean);
  const nic = first(/(?:local_nic: |RNIC \S{1,80}@|not active: )([\w.-]{1,40})/);
  const peer = first(/(?:peer_nic: |[Ss]ession | to )((?:\d{1,3}\.){3}\d{1,3}:\d+(?:@\w+)?|[\w.-]{1,80}:\d{2,5}\b)/);
  return `${nic ? ` from NIC ${nic}` : ''}${peer ? ` to ${peer}` : ''}`;
}

export function giveRdmaDevices({ deployment }: Situation): Advice {
  return toTransfer(
    'Give both servers the RDMA NICs (docker run --device /dev/infiniband --cap-add IPC_LOCK), by the names that ibv_devices prints. Without RDMA, set MC_FORCE_TCP=1 on both.',
    on(set(deployment, 'MC_FORCE_TCP', 1), 'prefill', 'decode'),
  );
}

export function allowMemoryRegistration({ deployment: { vendor } }: Situation): Advice {
  const driver = vendor === 'nvidia' || vendor === 'unknown' ? 'run modprobe nvidia-peermem on both hosts, and ' : '';
  return {
    ...toTransfer(
      `The NIC cannot use the KV memory: ${driver}lift the limit on locked memory (docker run --ulimit memlock=-1 --cap-add IPC_LOCK). Else upgrade or change the transport.`,
    ),
    changes: [{ target: 'container', setting: 'memlock', value: '-1' }],
  };
}

export function tryNixl({ deployment }: Situation): Advice[] {
  const nixl =
    deployment.vendor === 'ascend'
      ? null
      : on(set(deployment, '--disaggregation-transfer-backend', 'nixl'), 'prefill', 'decode');
  return nixl ? [toTransfer(`If Mooncake still fails, install nixl and set ${nixl.text} on both sides.`, nixl)] : [];
}

export function checkTransportPath({ incident }: Situation): Advice {
  if (matchesIn(incident.log, incident.root.run).some(({ text }) => /tcp_transport|TCP lane/.test(text)))
    return toTransfer(
      `KV goes over TCP here. Test the path${pathIn(incident) || ' from prefill to decode'} with iperf3, and check that decode is up and that all ports between them are open.`,
    );
  return verifiedBy('ib_write_bw between the two hosts runs clean, and a test request completes.')(
    `Test the path${pathIn(incident) || ' from prefill to decode'} with ib_write_bw, and set --disaggregation-ib-device on both sides to NICs that pass. Check that decode is up, and not out of memory.`,
  );
}

/** With Mooncake one failed send blacklists the peer, alive or not. */
export function liftBlacklist({ worker, root }: Problem): Advice {
  const deployment = deploymentOf(worker, root.run, root.match);
  const probe = on(set(deployment, 'SGLANG_ENABLE_FAILED_SESSION_PROBE', 1), 'prefill');
  const ahead = probe ? ` With ${probe.text} on prefill, from v0.5.13, it is lifted by itself.` : '';
  return toTransfer(
    `One failed send blacklists the peer even if it is alive: restart decode so that it registers again.${ahead}`,
    probe,
  );
}

/** The words in `with`, where {path} stands for the NIC and the peer. */
export function withTransportPath({ incident, argument }: Situation): Advice {
  return toTransfer(argument.replace('{path}', () => pathIn(incident)));
}

/** `with` has the words for NIXL. */
export function checkUcxOrPath(situation: Situation): Advice {
  return situation.match.text.includes('NIXL') ? toTransfer(situation.argument) : checkTransportPath(situation);
}

export function startTransport(situation: Situation): Advice {
  return situation.deployment.vendor === 'ascend'
    ? toTransfer(
        "Set ASCEND_MF_STORE_URL on both sides to tcp://, the first prefill node's address and a free port, and start prefill first.",
      )
    : giveRdmaDevices(situation);
}

export function pairNicsByName({ deployment, argument }: Situation): Advice {
  return toTransfer(argument, on(set(deployment, 'MC_ENABLE_DEST_DEVICE_AFFINITY', 1), 'prefill', 'decode'));
}

export function poolTcpConnections({ deployment }: Situation): Advice {
  return toTransfer(
    "Set MC_TCP_ENABLE_CONNECTION_POOL=1 on prefill and decode, with a current Mooncake: over TCP it opens a socket for each transfer, and has used up the host's ports.",
    on(set(deployment, 'MC_TCP_ENABLE_CONNECTION_POOL', 1), 'prefill', 'decode'),
  );
}

export function lengthenMooncakeTimeout({ deployment }: Situation): Advice {
  return toTransfer(
    'Check that decode is up and that Mooncake uses RDMA, not TCP. If the link is only slow or busy, set MC_TRANSFER_TIMEOUT=120 on prefill: a send may take 30 s by default.',
    on(set(deployment, 'MC_TRANSFER_TIMEOUT', 120), 'prefill'),
  );
}

export function enlargeStagingPool({ deployment }: Situation): Advice {
  return toTransfer(
    "Set SGLANG_DISAGG_STAGING_POOL_SIZE_MB=8192 on decode, twice the default, which takes GPU memory. Or halve prefill's --chunked-prefill-size: a chunk must fit the staging ring.",
    on(set(deployment, 'SGLANG_DISAGG_STAGING_POOL_SIZE_MB', 8192), 'decode'),
  );
}

export function liftMoriTimeout({ deployment }: Situation): Advice {
  return toTransfer(
    'Raise SGLANG_MORI_TRANSFER_TIMEOUT_MS on prefill, or set it to 0, the default, which means no limit: a send took longer than it allows.',
    on(set(deployment, 'SGLANG_MORI_TRANSFER_TIMEOUT_MS', 0), 'prefill'),
  );
}

export function addMoriQueuePairs({ deployment }: Situation): Advice {
  return toTransfer(
    "Set SGLANG_MORI_QP_PER_TRANSFER=8 on both sides, or lower prefill's --chunked-prefill-size: mori's send queues are full.",
    on(set(deployment, 'SGLANG_MORI_QP_PER_TRANSFER', 8), 'prefill', 'decode'),
  );
}
