/** Rounded to so many significant digits. */
export const significant = (value: number, digits: number): number => Number(value.toPrecision(digits));
