import type { Match } from '../../model/observed.js';

export const describeFailedTransfers = ({ text }: Match): string => `KV transfers fail${text && `: ${text}`}`;
