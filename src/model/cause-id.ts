/** Its keys are the ids of the built-in rules. The build fills it in. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface RuleIds {}
export type RuleId = keyof RuleIds;

/**
 * `fault`: an error that ends a process. `stall`: it lives but makes no progress. `teardown`: what an ending server
 * prints. `failed-request`: how a request ended. `load`: more work than the server has room or speed for.
 */
export type Family = 'fault' | 'stall' | 'teardown' | 'failed-request' | 'load';
