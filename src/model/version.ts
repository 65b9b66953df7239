import { z } from 'zod';

const VERSION = 1;

/** The `version` key of a file that a user writes. People and templates often quote it. */
export const formatVersion = z
  .literal([VERSION, `${VERSION}`, `${VERSION}.0`], {
    error: ({ input }) =>
      Number(input) > VERSION
        ? `this sgltriage reads version ${VERSION}. Upgrade it to read a later one.`
        : `expected ${VERSION}.`,
  })
  .default(VERSION);
