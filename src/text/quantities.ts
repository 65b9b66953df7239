const DAY_SECONDS = 86_400;
const YEAR_SECONDS = 365.25 * DAY_SECONDS;

/** journalctl's spellings. As there, a month and a year have their mean lengths. */
const SECONDS: readonly [RegExp, number][] = [
  [/^ms$/, 0.001],
  [/^(?:s|secs?|seconds?|)$/, 1],
  [/^(?:m|mins?|minutes?)$/, 60],
  [/^(?:h|hrs?|hours?)$/, 3600],
  [/^(?:d|days?)$/, DAY_SECONDS],
  [/^(?:w|weeks?)$/, 7 * DAY_SECONDS],
  [/^(?:M|months?)$/, YEAR_SECONDS / 12],
  [/^(?:y|years?)$/, YEAR_SECONDS],
];
const GIGABYTES: Record<string, number> = {
  '': 1,
  m: 1e-3,
  mi: 2 ** 20 / 1e9,
  g: 1,
  gi: 2 ** 30 / 1e9,
  t: 1e3,
  ti: 2 ** 40 / 1e9,
};

/** `30s`, `1.5d`, `1h30m`, `2 hours` or a bare number of seconds. NaN when it is none of those. */
export function parseSeconds(text: string): number {
  if (!/^(?:\d{1,9}(?:\.\d{1,9})? ?(?:[a-zM]{1,7} ?|$)){1,6}$/.test(text.trim())) return NaN;
  return [...text.matchAll(/([\d.]+) ?([a-zM]*)/g)].reduce(
    (sum, [, amount, name = '']) => sum + Number(amount) * (SECONDS.find(([unit]) => unit.test(name))?.[1] ?? NaN),
    0,
  );
}

/** `480`, `480G`, `480GB`, `448GiB` or `1.5T`, in decimal gigabytes as SGLang counts them. NaN otherwise. */
export function parseGigabytes(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,9}(?:\.\d{1,9})?) ?(?:([mgt]i?)b?)?$/.exec(text.trim().toLowerCase()) ?? [];
  return Number(amount) * (GIGABYTES[unit] ?? NaN);
}

/** Why a typed number, with any unit, has two readings, or null. Either mark groups thousands in some countries. */
export function ambiguity(text: string): string | null {
  const [, whole, digits = '', unit = ''] = /^([1-9]\d{0,2})[.,](\d{3})( ?[a-z]*)$/i.exec(text.trim()) ?? [];
  if (!whole) return null;
  const decimal = digits.endsWith('0') ? Number(`${whole}.${digits}`) : `${whole}.${digits}0`;
  return `${text} can be read in two ways. Write ${whole}${digits}${unit} or ${decimal}${unit}.`;
}

/** A limit of two months, where two minutes were meant, would never be reached. */
export function timeAmbiguity(text: string): string | null {
  return /\d ?M\b/.test(text) ? `M can mean minutes or months in ${text}. Write m or months.` : ambiguity(text);
}

/** Every server has 10 GB and none has 10 TB, so 503.512G has one reading, and 1.024G has two. */
export function sizeAmbiguity(text: string): string | null {
  return parseGigabytes(text) >= 10 ? null : ambiguity(text);
}
