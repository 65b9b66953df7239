import type { Match } from '../../model/observed.js';
import { defineDetector } from '../findings/define.js';
import { outsideService } from '../findings/service-hours.js';

export function describeNoWorkers({ text }: Match): string {
  const [words] = /No (?:available|healthy|\w+ workers)[^"}(]{0,100}|error=[^(]{1,120}/.exec(text) ?? [];
  return `router: ${words?.replace(/^error=| function=$/, '').trim() ?? text}`;
}

export function describeFailedRegistration({ text }: Match): string {
  return `the router gives up registering a worker: ${text.replace('Failed job: type=AddWorker, ', '')}`;
}

export function describeDoubtedWorker({ text }: Match): string {
  return `a worker fails the router's check: ${text.replace(/: reqwest.*/, '')}`;
}

export const noHealthyWorkersDetector = defineDetector({
  review: (finding, _match, log) =>
    outsideService(log, finding.begin) ? { ...finding, harm: 'none', quiet: true } : finding,
  restart: () => ({
    answer: 'unknown',
    reason: 'restart a worker that is down. Restarting the router brings none back',
  }),
});
