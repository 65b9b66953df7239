import { closest, distance } from 'fastest-levenshtein';

/** ` Did you mean "x"?`, or nothing when no choice is close. */
export function suggestion(word: string, choices: readonly string[]): string {
  const typed = word.slice(0, 100);
  const nearest =
    choices.find(
      (choice) => typed.length >= 3 && choice.includes(typed) && distance(typed, closest(typed, choices)) > 2,
    ) ?? closest(typed, choices);
  const close =
    nearest !== undefined && (nearest.includes(typed) || distance(typed, nearest) <= Math.max(2, nearest.length / 3));
  return close ? ` Did you mean "${nearest}"?` : '';
}
