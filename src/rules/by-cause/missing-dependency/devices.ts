// A server that sees no device, or whose driver does not work.
import type { Deployment } from '../../../deployment/deployment.js';
import type { Advice } from '../../../model/rule.js';
import type { Situation } from '../../advice/situation.js';
import { lineNear } from '../../errors/neighbours.js';
import { toStart } from '../../advice/wording.js';

const PASS_DEVICES: Partial<Record<Deployment['vendor'], string>> = {
  nvidia: 'docker run --gpus all',
  amd: 'docker run --device /dev/kfd --device /dev/dri --group-add video',
  ascend: 'docker run --device /dev/davinci0 and so on',
};

/** PyTorch warns of why it found no device, and SGLang then fails only for having none. */
const DRIVER_CURES: readonly [RegExp, string][] = [
  [
    /Error 802|system not yet initialized/,
    "Start the fabric manager on the host (systemctl start nvidia-fabricmanager), at exactly the driver's version: NVSwitch GPUs are unusable without it.",
  ],
  [
    /Driver\/library version mismatch/,
    'Reboot the host: the NVIDIA driver was upgraded, and the old kernel module is still loaded.',
  ],
  [
    /Error 80[34]|driver version is insufficient|driver on your system is too old|unsupported display driver|unsupported toolchain/,
    'Upgrade the GPU driver, or use an SGLang build for a CUDA no newer than the one that nvidia-smi shows. CUDA 13 needs driver 580 or later.',
  ],
];

export function mendDevices({ deployment: { vendor, smi, visibleDevices }, match }: Situation): Advice {
  const [, cure] = DRIVER_CURES.find(([reason]) => reason.test(match.text) || lineNear(match, reason)) ?? [];
  if (cure) return toStart(cure);
  const how = PASS_DEVICES[vendor === 'unknown' ? 'nvidia' : vendor];
  return toStart(
    `Run ${smi} where the server runs: the server sees no GPU. In a container, pass the devices in${how ? ` (${how})` : ''}. Check ${visibleDevices} too.`,
  );
}
