import { defineRule } from '../shared/define.js';
import { figures } from '../shared/exceptions.js';

export const peerGone = defineRule({
  id: 'peer-gone',
  title: 'A rank lost its peer',
  kind: 'symptom',
  family: 'teardown',
  source: 'Gloo: gloo/transport/tcp/pair.cc',
  matchers: [
    {
      phrases: ['Connection closed by peer', 'Connection reset by peer', 'Broken pipe', 'ailed to recv'],
      pattern: /gloo|TCPStore|c10d|Dist\w{1,10}Error|RuntimeError: Connection/,
      strength: 'echo',
      harm: 'fault',
      summary: 'the surviving ranks lose their peer',
    },
  ],
  explains: [{ effects: ['teardown'], scope: 'peers', withinSeconds: 60, only: 'down' }],
  lookalikes: ['host-oom', 'gpu-hardware'],
  advise({ root }) {
    const [peer] = root.sighting ? figures(root.sighting, /peer (\[[\w.:-]{1,60}\](?::\d+)?)/) : [];
    return [
      {
        text: `This rank only saw its peer${peer ? ` at ${peer}` : ''} go away. Fetch that node's log and kernel lines from just before: the first rank to fail has the cause.`,
        verify: 'sgltriage names a cause from the logs of all nodes.',
      },
    ];
  },
});
