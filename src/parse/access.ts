import type { Response } from '../model/event.js';

/** Paths that do model work, as opposed to probes, metrics and admin calls. */
export const INFERENCE_PATH = String.raw`\/(?:v1\/(?:chat\/|completions|embeddings|responses|messages|rerank|score|classify)|generate|encode|classify|invocations|vertex_generate)`;

const ACCESS = new RegExp(
  String.raw`INFO:? {1,8}\S{0,64} - "(?:(POST ${INFERENCE_PATH})|(GET \/health)|[A-Z]{3,7} )\S{0,2000} HTTP\/[\d.]{1,3}" (\d{3})`,
);

/** Uvicorn's access line. */
export function parseAccess(message: string): Response | null {
  const match = ACCESS.exec(message);
  return (
    match && {
      kind: 'response',
      from: 'server',
      status: Number(match[3]),
      inference: match[1] !== undefined,
      probe: match[2] !== undefined,
    }
  );
}
