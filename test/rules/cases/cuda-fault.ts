import { at, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'an Xid that names no program': {
      log: 'NVRM: Xid (PCI:0000:18:00): 31, pid=7, Ch 00000008, MMU Fault',
      says: 'NVRM: Xid (PCI:0000:18:00): 31, pid=7, Ch 00000008, MMU Fault',
    },
    'an illegal access that NCCL only carries': {
      log: '[rank1]:[E618 20:00:00.1 ProcessGroupNCCL.cpp:1] Process group watchdog thread terminated with exception: CUDA error: an illegal memory access was encountered',
      says: '[rank1]:[E618 20:00:00.1 ProcessGroupNCCL.cpp:1] Process group',
    },
    'a fault on ROCm, and the timeouts ten minutes later': {
      log: [
        serving(0),
        'Memory access fault by GPU node-4 on address 0x7f00.',
        at(330, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0'),
        '[rank0]:[E618 20:10:20.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL()',
      ],
      says: 'Memory access fault by GPU node-4 on address 0x7f00.',
    },
    'a fault on Ascend': {
      log: 'RuntimeError: ACL stream synchronize failed, error code:507011',
      says: 'RuntimeError: ACL stream synchronize failed, error code:507011',
    },
    cuBLAS: {
      log: 'RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling cublasGemmEx',
      says: 'RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling',
    },
  },
  nearMisses: {
    'a fallback at start-up': {
      log: at(
        0,
        'Setup Custom allreduce failed with CUDA error: invalid argument. To silence this warning, specify --disable-custom-all-reduce explicitly.',
        'TP0',
      ),
    },
    'kernels built for another GPU': {
      log: 'RuntimeError: CUDA error: no kernel image is available for execution on the device',
      is: 'missing-dependency',
    },
  },
} satisfies RuleCases;
