import { failsAgain } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { passesThrough } from './shared/exceptions.js';

const docker = { target: 'container', setting: '--shm-size', value: '32g' };

export const shmExhausted = defineRule({
  id: 'shm-exhausted',
  title: 'Shared memory exhausted',
  explanation: "The server's processes ran out of the shared memory through which they talk to each other.",
  kind: 'cause',
  family: 'fault',
  source: 'NCCL: src/misc/shmutils.cc',
  matchers: [
    {
      phrases: ['/dev/shm', 'shared memory', '</torch_'],
      pattern:
        /Error while (?:creating|attaching to) shared memory|failed to extend \/dev\/shm|No space left|insufficient shared memory|out of shared memory|unable to (?:write to file|allocate shared memory|open shared memory)/i,
      harm: 'fault',
      inWarnings: true,
    },
    {
      on: ['exception'],
      phrases: ['No space left on device'],
      when: passesThrough(/shared_memory|shm_broadcast|multiprocessing\/synchronize/),
      harm: 'fault',
    },
    // Touching a page that a full /dev/shm cannot back raises SIGBUS.
    {
      phrases: ['Bus error', 'exit code -7.', '(exit code: -7)', 'SIGBUS'],
      strength: 'generic',
      harm: 'fault',
      probable: true,
    },
  ],
  lookalikes: ['host-oom'],
  advise: () => [
    {
      text: 'Give the container more /dev/shm: docker run --shm-size 32g or --ipc=host, or in Kubernetes an emptyDir with medium: Memory at /dev/shm.',
      verify: 'df -h /dev/shm shows free space while the server runs.',
      changes: [docker],
    },
    {
      text: 'If it is large already, stop the servers on this host and delete the nccl-* and torch_* files that dead ones left in /dev/shm.',
      verify: 'df -h /dev/shm shows little in use before the start.',
    },
  ],
  restart: (story) =>
    story.root.probable || !failsAgain(story)
      ? null
      : { answer: 'does-not-help', reason: '/dev/shm will be as small as before' },
});
