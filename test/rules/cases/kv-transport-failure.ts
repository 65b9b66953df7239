import { ready, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const glog = (file: string, message: string, level = 'E') =>
  `${level}0618 20:00:00.000001 77 ${file}.cpp:1] ${message}`;
const nullGid = glog('rdma_context', 'GID is NULL, please check your GID index by specifying MC_GID_INDEX', 'W');

export default {
  nearMisses: {
    'a null GID on a NIC that is not used': { log: [nullGid, ready(5), serving(6)] },

    'a host without RDMA': {
      log: [
        'W0618 20:00:00.000001 77 topology.cpp:55] No RDMA devices found, check your device installation',
        ready(5),
        serving(6),
      ],
    },
  },
} satisfies RuleCases;
