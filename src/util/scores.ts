/** Compares lists of criteria, the weightiest first. Positive when `a` scores higher. */
export function compareScores(a: readonly number[], b: readonly number[]): number {
  return a.map((value, index) => value - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}
