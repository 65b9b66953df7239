import { openSession, readInputs } from '../../src/session/inputs.js';
import { text, type Lines } from './lines.js';

/** The slices of the first scheduler in a log. */
export async function slicesOf(lines: Lines) {
  const session = await openSession({});
  await readInputs([{ name: 'server.log', stream: [text(lines)] }], {}, session);
  return session.observed().workers[0].accounts[0].slices(-Infinity, Infinity);
}

export const total = async (lines: Lines, field: string) =>
  (await slicesOf(lines)).reduce((sum, slice) => sum + slice[field], 0);
