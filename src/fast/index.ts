import type { Accelerator } from '../input/accelerator.js';
import { CommonLines } from './lines/common-lines.js';
import { FastIntake } from './intake.js';
import { journalJsonFields } from './journal-json.js';
import type { Scout } from './scout/scout.js';
import { ScoutThread } from './scout/thread.js';

export function accelerator(scout: Scout | null = new ScoutThread()): Accelerator {
  const common = new CommonLines();
  return {
    intake: (path, live) => new FastIntake(path, live ? null : scout),
    journalFields: journalJsonFields,
    eventOf: ({ prefix, message }) => common.read(prefix, message),
    stop: () => scout?.stop?.(),
  };
}
