import { set, type Change } from '../../deployment/change.js';
import { deploymentOf, type Deployment } from '../../deployment/deployment.js';
import type { Sighting } from '../../model/observed.js';
import type { Story } from '../../model/finding.js';
import type { Advice } from '../../model/rule.js';
import { verifiedBy } from '../shared/cures.js';
import { figures } from '../shared/exceptions.js';
import { sightingsOf } from '../shared/findings.js';

export const toTransfer = verifiedBy('A test request through the router completes.');

/** The same change for the sides named, whichever of them printed the line. */
export function on(change: Change | null, ...targets: string[]): Change | null {
  return (
    change && { ...change, changes: targets.flatMap((target) => change.changes.map((each) => ({ ...each, target }))) }
  );
}

/** ` from NIC mlx5_2 to 10.0.0.9:15001`, as far as any line of the story names them. */
export function pathIn({ findings, root }: Story): string {
  const sightings = sightingsOf(findings).filter(({ ruleId }) => ruleId === root.ruleId);
  const first = (pattern: RegExp): string | undefined =>
    sightings.map((sighting) => figures(sighting, pattern)[0]).find(Boolean);
  const nic = first(/(?:local_nic: |RNIC \S{1,80}@|not active: )([\w.-]{1,40})/);
  const peer = first(/(?:peer_nic: |[Ss]ession | to )((?:\d{1,3}\.){3}\d{1,3}:\d+(?:@\w+)?|[\w.-]{1,80}:\d{2,5}\b)/);
  return `${nic ? ` from NIC ${nic}` : ''}${peer ? ` to ${peer}` : ''}`;
}

export function chooseGid(): Advice {
  return toTransfer(
    "Set MC_GID_INDEX on prefill and decode to the NIC's RoCE v2 entry in show_gids, often 3: Mooncake has no usable address on it.",
  );
}

export function giveRdmaDevices(deployment: Deployment): Advice {
  return toTransfer(
    'Give both servers the RDMA NICs (docker run --device /dev/infiniband --cap-add IPC_LOCK), by the names that ibv_devices prints. Without RDMA, set MC_FORCE_TCP=1 on both.',
    on(set(deployment, 'MC_FORCE_TCP', 1), 'prefill', 'decode'),
  );
}

export function allowRegistration({ vendor }: Deployment): Advice {
  const driver = vendor === 'nvidia' || vendor === 'unknown' ? 'run modprobe nvidia-peermem on both hosts, and ' : '';
  return {
    ...toTransfer(
      `The NIC cannot use the KV memory: ${driver}lift the limit on locked memory (docker run --ulimit memlock=-1 --cap-add IPC_LOCK). Else upgrade or change the transport.`,
    ),
    changes: [{ target: 'container', setting: 'memlock', value: '-1' }],
  };
}

export function tryNixl(deployment: Deployment): Advice[] {
  const nixl =
    deployment.vendor === 'ascend'
      ? null
      : on(set(deployment, '--disaggregation-transfer-backend', 'nixl'), 'prefill', 'decode');
  return nixl ? [toTransfer(`If Mooncake still fails, install nixl and set ${nixl.text} on both sides.`, nixl)] : [];
}

export function checkUcx(): Advice {
  return toTransfer(
    'If decode has just restarted, restart prefill too. Otherwise set UCX_NET_DEVICES on both to the RDMA ports, such as mlx5_0:1: NIXL ignores --disaggregation-ib-device.',
  );
}

export function checkPath(_: Sighting, story: Story): Advice {
  return verifiedBy('ib_write_bw between the two hosts runs clean, and a test request completes.')(
    `Test the path${pathIn(story) || ' from prefill to decode'} with ib_write_bw, and set --disaggregation-ib-device on both sides to NICs that pass. Check that decode is up, and not out of memory.`,
  );
}

/** With Mooncake one failed send blacklists the peer, alive or not. */
export function liftBlacklist({ worker, root }: Story): Advice {
  const deployment = deploymentOf(worker, root.run, root.sighting);
  const probe = on(set(deployment, 'SGLANG_ENABLE_FAILED_SESSION_PROBE', 1), 'prefill');
  const ahead = probe ? ` With ${probe.text} on prefill, from v0.5.13, it is lifted by itself.` : '';
  return toTransfer(
    `One failed send blacklists the peer even if it is alive: restart decode so that it registers again.${ahead}`,
    probe,
  );
}

/** HiCache's store uses the same transport, with settings of its own. */
export function checkStore(): Advice {
  return verifiedBy('Every rank logs that its Mooncake store warm-up succeeded.')(
    'HiCache cannot reach its Mooncake store. Set MOONCAKE_DEVICE to NICs that reach each other, or MOONCAKE_PROTOCOL=tcp to rule out RDMA, and check that mooncake_master is up.',
  );
}
