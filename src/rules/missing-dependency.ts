import { BUILD_FORMS } from './missing-dependency/builds.js';
import { DEVICE_FORMS } from './missing-dependency/devices.js';
import { PACKAGE_FORMS } from './missing-dependency/packages.js';
import { failsAgain } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { withReason } from './shared/neighbours.js';

export const missingDependency = defineRule({
  id: 'missing-dependency',
  title: 'Missing or mismatched dependency',
  explanation: 'Software that the server needs was missing, or did not fit the rest of the installation.',
  kind: 'cause',
  family: 'fault',
  source: "Python's import system, and the kernel builds of PyTorch, Triton and FlashInfer",
  matchers: [...BUILD_FORMS, ...DEVICE_FORMS, ...PACKAGE_FORMS],
  review: withReason,
  lookalikes: ['gpu-oom', 'host-oom'],
  restart: failsAgain,
});
