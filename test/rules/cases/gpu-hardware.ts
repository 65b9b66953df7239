import { crash, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const xid = (code: number) =>
  `Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): ${code}, pid=7, name=other, details`;

export default {
  fires: {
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
  nearMisses: {
    "an Xid that is the program's fault": {
      log: [serving(0), xid(31), crash(21, 'RuntimeError: CUDA error: an illegal memory access was encountered')],
      is: 'cuda-fault',
    },
  },
} satisfies RuleCases;
