// A server that sees no device.
import type { Deployment } from '../../../deployment/deployment.js';
import type { Advice } from '../../../model/rule.js';
import type { Situation } from '../../advice/situation.js';
import { toStart } from '../../advice/wording.js';

const PASS_DEVICES: Partial<Record<Deployment['vendor'], string>> = {
  nvidia: 'docker run --gpus all',
  amd: 'docker run --device /dev/kfd --device /dev/dri --group-add video',
  ascend: 'docker run --device /dev/davinci0 and so on',
};

export function passDevicesIn({ deployment: { vendor, smi, visibleDevices } }: Situation): Advice {
  const how = PASS_DEVICES[vendor];
  return toStart(
    `Run ${smi} where the server runs: the server sees no GPU. In a container, pass the devices in${how ? ` (${how})` : ''}. Check ${visibleDevices} too.`,
  );
}
