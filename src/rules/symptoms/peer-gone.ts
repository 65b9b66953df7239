import type { Rule } from '../../model/rule.js';
import { figures } from '../shared/exceptions.js';
import { OUTAGE, TEARDOWN } from '../shared/links.js';

const ID = 'peer-gone';

export const peerGone: Rule = {
  id: ID,
  title: 'A rank lost its peer',
  kind: 'symptom',
  matchers: [
    {
      phrases: ['Connection closed by peer', 'Connection reset by peer', 'Broken pipe', 'ailed to recv'],
      pattern: /gloo|TCPStore|c10d|Dist\w{1,10}Error|RuntimeError: Connection/,
      strength: 'generic',
      harm: 'fault',
      summary: 'the surviving ranks lose their peer',
    },
  ],
  // It is matched as `generic` only to outrank the catch-all for exceptions.
  review: (finding) => ({ ...finding, strength: 'echo' }),
  explains: [{ effects: TEARDOWN, scope: 'peers', withinSeconds: 60, only: 'down' }, ...OUTAGE],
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
};
