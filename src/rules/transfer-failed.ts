import type { Sighting } from '../model/observed.js';

export const describeFailedTransfers = ({ text }: Sighting): string => `KV transfers fail${text && `: ${text}`}`;
