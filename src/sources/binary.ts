export interface BinaryAdvice {
  text: string;
  /** Whether there may be a log in it. Null when its bytes do not say. */
  holdsLog: boolean | null;
}

const PASS_TEXT = 'Pass the log itself, or its gzip, zstd, xz, tar or zip.';
const UNKNOWN: BinaryAdvice = { text: PASS_TEXT, holdsLog: null };

/** Formats that may begin with a good deal of text, or of which it is known whether they hold logs. */
const KNOWN: readonly [magic: RegExp, advice: BinaryAdvice][] = [
  // The last is safetensors: the length of a header in JSON.
  [/^(?:\x7fELF|%PDF-|SQLite format 3\0|\x89PNG|\xff\xd8\xff|[^]{4}\0{4}\{")/, { text: PASS_TEXT, holdsLog: false }],
  // bzip2, 7z, lz4, rar, compress, lzip, lzop, lzma
  [
    /^(?:BZh\d1AY&SY|7z\xbc\xaf|\x04\x22\x4d\x18|Rar!\x1a|\x1f\x9d|LZIP\x01|\x89LZO|\x5d\0\0)/,
    { text: 'Unpack it, and pass the logs in it.', holdsLog: true },
  ],
  [/^LPKSHHRH/, { text: 'It is a journal file, which journalctl can read only once it is unpacked.', holdsLog: true }],
];
const OPENING_BYTES = 4096;
/** Random bytes have one control character in twelve, and text has next to none. */
const CONTROL_SHARE = 1 / 25;
const STAMPED_LINE = /^[ -~]{0,60}\d\d:\d\d:\d\d[ -~]{10}/gm;
const STAMPED_LINES_OF_A_LOG = 3;

export function adviceByMagic(firstBytes: Buffer): BinaryAdvice | null {
  const start = firstBytes.toString('latin1', 0, 16);
  return KNOWN.find(([magic]) => magic.test(start))?.[1] ?? null;
}

/** NULs are left out: a text log that two processes shared can have long runs of them. */
function isFullOfControls(bytes: Buffer): boolean {
  let [controls, others] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte >= 27 || (byte >= 8 && byte <= 13)) others++;
    else if (byte !== 0) controls++;
  }
  return controls > 4 && controls > (controls + others) * CONTROL_SHARE;
}

/**
 * What to do instead, or null for text. A program holds the text of every error that it can print, and a core file
 * holds old log lines too, so neither may ever reach the rules.
 */
export function adviceIfBinary(firstBytes: Buffer): BinaryAdvice | null {
  const advice = adviceByMagic(firstBytes);
  if (advice) return advice;
  if (firstBytes.length > 0 && firstBytes.every((byte) => byte === 0)) return UNKNOWN;
  if (!isFullOfControls(firstBytes.subarray(0, OPENING_BYTES))) return null;
  // A crash of the machine can leave a block of anything in a log.
  const stamped = firstBytes.toString('latin1').match(STAMPED_LINE)?.length ?? 0;
  return stamped >= STAMPED_LINES_OF_A_LOG ? null : UNKNOWN;
}
