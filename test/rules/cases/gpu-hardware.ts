import { at, crash, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const xid = (code: number, details = 'details') =>
  `Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): ${code}, pid=7, name=other, ${details}`;

const watchdog = at(330, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0');

export default {
  fires: {
    'a fatal NVLink error before a hang': {
      log: [serving(0), xid(145, 'RLW_RXPIPE Fatal XC0'), watchdog],
      says: 'retrains the links of the GPU at 0000:3b:00',
    },
    'the driver asking for a reboot': {
      log: xid(154, 'GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)'),
      says: 'reboot it, as the driver asks',
    },
    'the driver asking for a reset': {
      log: xid(154, 'GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)'),
      says: 'reset the GPU at 0000:3b:00',
    },
    'a bad link or a bad access': {
      log: crash(0, 'RuntimeError: CUDA error: Invalid access of peer GPU memory over nvlink or a hardware error'),
      says: '--disable-custom-all-reduce',
    },

    'dmesg pasted under the fault': {
      log: [
        'RuntimeError: CUDA error: unspecified launch failure',
        '[912000.000001] NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.',
      ],
      says: 'NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.',
    },
    'an Xid and the CUDA error that follows': {
      log: [serving(0), xid(79), crash(21, 'RuntimeError: CUDA error: unspecified launch failure')],
      says: 'Xid 79 on the GPU at 0000:3b:00',
    },
    'dmesg alone': {
      log: '[ 8123.000001] NVRM: Xid (PCI:0000:3b:00): 48, pid=7, DBE',
      says: 'Xid 48 on the GPU at 0000:3b:00: double-bit ECC error',
    },
    'an ECC error': {
      log: 'RuntimeError: CUDA error: uncorrectable ECC error encountered',
      says: 'RuntimeError: CUDA error: uncorrectable ECC error encountered',
    },
    'an Xid that harms nothing': {
      log: [serving(0), xid(94), serving(22)],
      as: 'warning',
      says: 'Xid 94 on the GPU at 0000:3b:00: contained ECC error',
    },
  },
  examples: [
    xid(119),
    ...[
      'nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 22013, Fatal, Link 4',
      'amdgpu 0000:05:00.0: amdgpu: GPU reset begin!',
      'amdgpu 0000:05:00.0: amdgpu: uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!',
    ].map((line) => `Jun 18 20:00:20 gpu01 kernel: ${line}`),
    'Unable to determine the device handle for GPU 0000:3B:00.0: GPU is lost.',
    ...[
      'CUDA error: uncorrectable NVLink error detected during the execution',
      'CUDA_ERROR_ECC_UNCORRECTABLE',
      'cudaErrorECCUncorrectable',
      'GPU requires reset',
      'multi-bit ECC error',
    ].map((error) => crash(0, `RuntimeError: ${error}`)),
  ],
  nearMisses: {
    'an NVLink error that is not fatal': { log: [serving(0), xid(149, 'NETIR Nonfatal XC0'), serving(22)] },
    'the driver taking back its request': {
      log: [
        serving(0),
        xid(154, 'GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)'),
        serving(22),
      ],
    },

    "an Xid that is the program's fault": {
      log: [serving(0), xid(31), crash(21, 'RuntimeError: CUDA error: an illegal memory access was encountered')],
      is: 'cuda-fault',
    },
  },
} satisfies RuleCases;
