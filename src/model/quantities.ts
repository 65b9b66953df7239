const SECONDS: Record<string, number> = { ms: 0.001, '': 1, s: 1, sec: 1, m: 60, min: 60, h: 3600, d: 86_400 };
const GIGABYTES: Record<string, number> = {
  '': 1,
  m: 1e-3,
  mi: 2 ** 20 / 1e9,
  g: 1,
  gi: 2 ** 30 / 1e9,
  t: 1e3,
  ti: 2 ** 40 / 1e9,
};

/** `30s`, `2m`, `1h30m` or a bare number of seconds. NaN when it is none of those. */
export function parseSeconds(text: string): number {
  if (!/^(?:\d{1,9}(?:\.\d{1,9})? ?(?:(?:ms|sec|min|[smhd]) ?|$)){1,4}$/.test(text.trim())) return NaN;
  return [...text.matchAll(/([\d.]+) ?([a-z]*)/g)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS[unit] ?? NaN),
    0,
  );
}

/** `480`, `480G`, `480GB`, `448GiB` or `1.5T`, in decimal gigabytes as SGLang counts them. NaN otherwise. */
export function parseGigabytes(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,9}(?:\.\d{1,9})?) ?(?:([mgt]i?)b?)?$/.exec(text.trim().toLowerCase()) ?? [];
  return Number(amount) * (GIGABYTES[unit] ?? NaN);
}
