import { secondsInDay, secondsInHour, secondsInMonth, secondsInWeek, secondsInYear } from 'date-fns/constants';

/** journalctl's spellings. As there, a month and a year have their mean lengths. */
const SECONDS: readonly [RegExp, number][] = [
  [/^ms$/, 0.001],
  [/^(?:s|secs?|seconds?|)$/, 1],
  [/^(?:m|mins?|minutes?)$/, 60],
  [/^(?:h|hrs?|hours?)$/, secondsInHour],
  [/^(?:d|days?)$/, secondsInDay],
  [/^(?:w|weeks?)$/, secondsInWeek],
  [/^(?:M|months?)$/, secondsInMonth],
  [/^(?:y|years?)$/, secondsInYear],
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
