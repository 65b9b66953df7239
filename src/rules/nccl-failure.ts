import { defineRule } from './shared/define.js';
import { all, figures, ofType, passesThrough } from './shared/exceptions.js';

/** A peer that closed its end has died of something else. */
const PEER_CLOSED = /closed by (?:remote )?peer|reset by peer|remote process exited/;

export const ncclFailure = defineRule({
  id: 'nccl-failure',
  title: 'Collective communication failure',
  kind: 'cause',
  family: 'stall',
  source: 'PyTorch: torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp',
  matchers: [
    {
      phrases: ['Watchdog caught collective operation timeout'],
      strength: 'placed',
      harm: 'fatal',
      summary(sighting) {
        const [operation = 'a collective'] = figures(sighting, /OpType=(\w+)/);
        const [milliseconds] = figures(sighting, /Timeout\(ms\)=(\d+)/);
        return `NCCL's watchdog: ${operation} timed out${milliseconds ? ` after ${Number(milliseconds) / 1000} s` : ''}`;
      },
      advice: {
        text: 'A collective times out when one rank never joins it. Fetch the logs of all nodes from a full timeout earlier, and look for the rank that stopped first.',
        verify: 'One rank shows an earlier error, or a different stack in py-spy dump.',
      },
    },
    {
      // A rank that only saw another one go. The error itself is usually in that rank's lines.
      phrases: ['remote process exited'],
      strength: 'echo',
      harm: 'fault',
      probable: true,
    },
    {
      phrases: [
        ...[
          'NCCL error',
          'NCCL Error',
          'RCCL error',
          'HCCL error',
          'HCCL function error',
          'NCCL communicator was aborted',
          'DistBackendError',
          'DistStoreError',
          'DistNetworkError',
        ],
        ...[
          'ncclSystemError',
          'ncclInternalError',
          'ncclRemoteError',
          'ncclUnhandledCudaError',
          'ncclInvalidUsage',
          'watchdog got stuck',
          'gloo/transport',
          'Gloo connectFullMesh failed',
        ],
        ...[
          'DeepEP error',
          'DeepEP timeout',
          'nvshmem_init',
          'nvshmem setup connections failed',
          'NVSHMEM error',
          ': non-zero status: ',
          'The client socket has timed out',
          'clients joined',
          'RuntimeError: Socket Timeout',
        ],
      ],
      when: ({ text }) =>
        !/closed by peer|reset by peer|Broken pipe|[Ff]ailed to recv|remote process exited/.test(text) &&
        !text.startsWith('terminate called'),
      strength: 'placed',
      harm: 'fault',
    },
    {
      phrases: ['NCCL WARN'],
      pattern:
        /Got completion|ibv_(?:reg_mr|create_\w\w|modify_qp)\w{0,9} failed|socketStartConnect|socketPollConnect|no socket interface found/,
      strength: 'generic',
      harm: 'disruption',
    },
    {
      on: ['exception'],
      when: all(
        ofType(/RuntimeError|TimeoutError|socket\./),
        passesThrough(/distributed_c10d|pynccl|rendezvous\.py/, 1),
        ({ text }) => !PEER_CLOSED.test(text) && /time|connect|socket|resolve|address/i.test(text),
      ),
      strength: 'placed',
      harm: 'fault',
    },
  ],
  lookalikes: ['host-oom', 'gpu-hardware'],
  advise({ root }) {
    const [peer] = root.sighting ? figures(root.sighting, /(\[[\w.:-]{3,60}\]:\d+|(?:\d{1,3}\.){3}\d{1,3})/) : [];
    return [
      {
        text: `Check the path between the ranks${peer ? `, above all to ${peer}` : ''}: the other nodes' logs, NCCL_SOCKET_IFNAME and GLOO_SOCKET_IFNAME, --dist-init-addr, firewalls and the size of /dev/shm. NCCL_DEBUG=INFO names the step that fails.`,
        verify: 'all_reduce_perf from nccl-tests passes on the same GPUs and nodes.',
      },
    ];
  },
});
