import { serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const xid = (code: number, details = 'details') =>
  `Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): ${code}, pid=7, name=other, ${details}`;

export default {
  fires: {
    'an Xid that harms nothing': {
      log: [serving(0), xid(94), serving(22)],
      as: 'warning',
      says: 'Xid 94 on the GPU at 0000:3b:00: contained ECC error',
    },
  },
  nearMisses: {
    'an NVLink error that is not fatal': { log: [serving(0), xid(149, 'NETIR Nonfatal XC0'), serving(22)] },
    'the driver taking back its request': {
      log: [
        serving(0),
        xid(154, 'GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)'),
        serving(22),
      ],
    },
  },
} satisfies RuleCases;
