import type { Launch, Milestone } from '../model/event.js';
import { parseServerArgs } from './server-args.js';

const STAGES: readonly [Milestone['stage'], readonly string[]][] = [
  ['loading', ['Init torch distributed begin', 'Init parallel begin', 'Init nccl begin', 'Load weight begin']],
  [
    'preparing',
    [
      'Init torch distributed ends',
      'Load weight end',
      'KV Cache is allocated',
      'Memory pool end',
      ' graph begin.',
      ' graph end.',
      ', max_prefill_tokens=',
    ],
  ],
  // A further node of a server has only its health server to announce, and only in newer releases.
  ['ready', ['The server is fired up and ready to roll', 'Dummy health check server started']],
];

export const MILESTONE_PHRASES = STAGES.flatMap(([, phrases]) => phrases);

export function parseLaunch(message: string): Launch | null {
  const config = parseServerArgs(message);
  return config && { kind: 'launch', config };
}

export function parseMilestone(message: string): Milestone | null {
  const [stage] = STAGES.find(([, phrases]) => phrases.some((phrase) => message.includes(phrase))) ?? [];
  return stage ? { kind: 'milestone', stage } : null;
}
