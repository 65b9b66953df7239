/** Kernel messages that matter here, for logs that have lost the `kernel:` ident, as `journalctl -o cat` does. */
export const KERNEL_PHRASES = [
  'ut of memory: Kill',
  'invoked oom-killer',
  'oom-kill:constraint',
  'oom_reaper: reaped',
  'NVRM: ',
  'nvidia-nvswitch',
  'amdgpu: ',
];
