// One value that the model, the files or the network do not allow.
import { remove, set } from '../../deployment/change.js';
import type { Matcher } from '../../model/rule.js';
import { fitted, now, toStart } from '../shared/cures.js';
import { figures, passesThrough } from '../shared/exceptions.js';

export const VALUES: readonly Matcher[] = [
  {
    on: ['exception'],
    phrases: ['greater than the derived context_length'],
    harm: 'fault',
    advice: fitted((deployment, sighting) => {
      const [limit] = figures(sighting, /derived context_length \((\d+)/);
      const change = limit ? set(deployment, '--context-length', limit) : null;
      const allow = set(deployment, 'SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN', 1);
      return toStart(
        `${change ? `Set ${change.text}` : 'Remove --context-length'}, the model's own limit. ${allow ? `To go beyond it, with RoPE scaling or under a draft model, set ${allow.text}.` : ''}`,
        change,
      );
    }),
  },
  {
    on: ['exception'],
    phrases: ['does not match the quantization method'],
    harm: 'fault',
    advice: fitted((deployment) =>
      toStart(
        `Remove --quantization${now(deployment, '--quantization')}: the checkpoint is already quantised, and SGLang reads the method from its config.json.`,
        remove(deployment, '--quantization'),
      ),
    ),
  },
  {
    on: ['exception'],
    phrases: ['Unknown quantization method', 'Invalid quantization method'],
    harm: 'fault',
    advice: (sighting) =>
      toStart(
        `Upgrade SGLang, or use a checkpoint in a format that the error lists: this release does not know ${figures(sighting, /method: ([\w-]{1,40})/)[0] ?? 'the present one'} on this device.`,
      ),
  },
  {
    on: ['exception'],
    phrases: ['is not a built-in template name'],
    harm: 'fault',
    advice: fitted((deployment, { text }) => {
      const flag = text.includes('Completion template') ? '--completion-template' : '--chat-template';
      return toStart(
        `Remove ${flag} to use the model's own, or give it the path of a template file that the server can read.`,
        remove(deployment, flag),
      );
    }),
  },
  {
    on: ['exception'],
    phrases: ['port must be 0-65535', 'has invalid port number'],
    harm: 'fault',
    advice: toStart('Choose a --port below 55000, such as 30000: SGLang gets its other ports by adding to it.'),
  },
  {
    on: ['exception'],
    phrases: ['chunked_prefill_size must be divisible by page_size'],
    harm: 'fault',
    advice: toStart(
      'Set --chunked-prefill-size to a multiple of --page-size. With DP attention it must be a multiple of --page-size × --dp-size.',
    ),
  },
  {
    // SGLang never sends these statuses itself.
    on: ['exception'],
    phrases: ['<Response [502]>', '<Response [504]>', '<Response [407]>', '<Response [403]>', 'ProxyError'],
    when: passesThrough(/warmup$/),
    harm: 'fault',
    probable: true,
    summary: ({ text }) => `a proxy answers the server's call to itself: ${text}`,
    advice: fitted((deployment) => {
      const change = set(deployment, 'no_proxy', 'localhost,127.0.0.1,0.0.0.0');
      return toStart(
        `Set ${change?.text} for the server, adding its --host address, or unset http_proxy: its call to itself goes to the proxy.`,
        change,
      );
    }),
  },
];
