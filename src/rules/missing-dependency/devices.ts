// A driver that is absent or too old, and kernels that were not built for the device.
import { set } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import type { Subject } from '../../model/recognition.js';
import type { Advice, Matcher } from '../../model/rule.js';
import { fitted, toStart } from '../shared/cures.js';
import { all, any, passesThrough } from '../shared/exceptions.js';

const PASS_DEVICES: Partial<Record<Deployment['vendor'], string>> = {
  nvidia: 'docker run --gpus all',
  amd: 'docker run --device /dev/kfd --device /dev/dri --group-add video',
  ascend: 'docker run --device /dev/davinci0 and so on',
};

/** Start-up quotes these errors in notices and carries on. */
function raised({ event, text }: Subject): boolean {
  return event.kind === 'exception' || /no kernel image is|fatal|terminated with exception|what\(\)/.test(text);
}

function form(phrases: string[], advice: Matcher['advice']): Matcher {
  return { phrases, when: raised, harm: 'fault', advice };
}

function noDevice({ vendor, smi, visibleDevices }: Deployment): Advice {
  const how = PASS_DEVICES[vendor];
  return toStart(
    `Run ${smi} where the server runs: the server sees no GPU. In a container, pass the devices in${how ? ` (${how})` : ''}. Check ${visibleDevices} too.`,
  );
}

function otherKernels(flag: string, value: string, what: string): Matcher['advice'] {
  return fitted((deployment) => {
    const change = set(deployment, flag, value);
    const install = "install builds of torch and sgl-kernel for this GPU's architecture, or use SGLang's image for it";
    return toStart(
      change
        ? `Set ${change.text}: the ${what} kernels were not built for this GPU. If another fails, ${install}.`
        : `The ${what} kernels were not built for this GPU: ${install}.`,
      change,
    );
  });
}

const NO_IMAGE = 'no kernel image is available';

export const DEVICE_FORMS: readonly Matcher[] = [
  {
    ...form([NO_IMAGE], otherKernels('--sampling-backend', 'pytorch', 'sampling')),
    when: all(
      raised,
      any(({ text }) => /Sampling|RenormProb/.test(text), passesThrough(/layers\/sampler\.py/, 4)),
    ),
  },
  {
    ...form([NO_IMAGE], otherKernels('--attention-backend', 'triton', 'attention')),
    when: all(
      raised,
      any(({ text }) => /flash.?attention|Batch(?:Prefill|Decode)/.test(text), passesThrough(/layers\/attention\//, 4)),
    ),
  },
  form(
    [NO_IMAGE, 'invalid device function', 'hipErrorNoBinaryForGpu'],
    fitted(({ vendor }) =>
      toStart(
        vendor === 'amd'
          ? "Use SGLang's ROCm image for this GPU's gfx target (rocminfo | grep gfx): the installed kernels were built for another."
          : "Install torch and sgl-kernel builds for this GPU (nvidia-smi --query-gpu=compute_cap --format=csv), or SGLang's image for it. Blackwell needs CUDA 12.8 or later.",
      ),
    ),
  ),
  form(
    ['only supports sm', 'requires GPUs with sm'],
    toStart('Use a GPU of compute capability 7.5 or later (T4, A100, L4, H100): SGLang has no kernels for this one.'),
  ),
  form(
    [
      'driver version is insufficient',
      'NVIDIA driver on your system is too old',
      'compiled with an unsupported toolchain',
      'unsupported display driver',
    ],
    toStart(
      'Upgrade the GPU driver, or use an SGLang build for a CUDA no newer than the one that nvidia-smi shows. CUDA 13 needs driver 580 or later.',
    ),
  ),
  form(
    ['Driver/library version mismatch'],
    toStart('Reboot the host: the NVIDIA driver was upgraded, and the old kernel module is still loaded.'),
  ),
  form(
    ['system not yet initialized'],
    toStart(
      "Start the fabric manager on the host (systemctl start nvidia-fabricmanager), at exactly the driver's version: NVSwitch GPUs are unusable without it.",
    ),
  ),
  form(['Found no NVIDIA driver', 'GPUs are available', 'No accelerator ('], fitted(noDevice)),
  form(
    ['not compiled with CUDA'],
    toStart('Install "sglang[all]" in a new virtual environment: the installed torch is a build for CPUs only.'),
  ),
  {
    phrases: ['error code is 561103', 'error code is 561003', 'Parse dynamic kernel config fail', 'not in libopapi.so'],
    harm: 'fault',
    probable: true,
    advice: toStart(
      "Install CANN's kernels (ops) package for this chip (npu-smi info names it) at the toolkit's version, or use SGLang's image for that chip: an operator has no kernel here.",
    ),
  },
];
