/** A wrong call or unusable input. The message names the cause and the cure, and is shown without a stack. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: 'no such file or folder. Check the path.',
  ENOTDIR: 'part of the path is not a folder. Check the path.',
  EACCES: 'permission denied. Run as a user who has access to it.',
  EISDIR: 'it is a folder. Name a file.',
  ELOOP: 'its symbolic links form a loop. Name the real file.',
  ENOSPC: 'the disk is full. Free some space.',
};

export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export function describeError(error: unknown): string {
  return SYSTEM_ERRORS[errorCode(error)] ?? (error instanceof Error ? error.message : String(error));
}
