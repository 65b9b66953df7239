// The same load, heavier or on a slower server.
import type { Request, Server } from './model.js';

export interface Workload {
  requests: readonly Request[];
  server: Server;
}

/** The same kind of traffic, `factor` times as often. Further copies go between a request and the next. */
export function scaled(requests: readonly Request[], factor: number): Request[] {
  return requests.flatMap((request, index) => {
    const copies = Math.floor((index + 1) * factor) - Math.floor(index * factor);
    const gap = (requests[index + 1]?.at ?? request.at) - request.at;
    const { at, tokens, promptTokens, steps, normal, scheduler } = request;
    // A spread would give V8 a second shape of request, and it would compile the replay anew.
    return Array.from({ length: copies }, (_, copy) => ({
      at: at + (gap * copy) / copies,
      tokens,
      promptTokens,
      steps,
      normal,
      scheduler,
    }));
  });
}

export function slowed({ requests, server }: Workload, factor: number): Workload {
  const steps = server.steps.map((step) => ({ ...step, seconds: step.seconds * factor }));
  return { requests, server: { ...server, steps, tokensPerSecond: server.tokensPerSecond / factor } };
}
