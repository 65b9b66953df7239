import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';

export const portInUse = defineRule({
  id: 'port-in-use',
  title: 'Port in use',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/utils/network.py',
  matchers: [
    { phrases: ['error while attempting to bind on address'], pattern: /already in use/i, harm: 'fatal' },
    {
      on: ['exception', 'other', 'router'],
      phrases: [
        'ddress already in use',
        'EADDRINUSE',
        'is used by a process already',
        'is already in use',
        ' is not available in ',
      ],
      pattern:
        /Errno (?:98|48)|ZMQError|server socket|os error 98|used by a process already|[Pp]ort.{0,20}\d+ is (?:not available|already in use)/,
      harm: 'fault',
    },
  ],
  advise({ root }) {
    const [port] = root.sighting
      ? figures(root.sighting, /(?:port:? |port at |', |\d:|\]:)(\d{2,5})\b(?![:.]\d)/i)
      : [];
    return [
      {
        text: `Find what holds ${port ? `port ${port} (ss -ltnp 'sport = :${port}')` : 'the port (ss -ltnp)'}. It is often an earlier server that is still draining: stop it, or choose another --port, --nccl-port or --dist-init-addr.`,
        verify: 'The port is free before the start, and the server reaches "ready to roll".',
      },
    ];
  },
});
