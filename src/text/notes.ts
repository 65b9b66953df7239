import type { Note } from '../model/analysis.js';

type Wording = (count: number) => string;

/** What the reader should know about the input. Repeats of one note are counted, not listed. */
export class Notes {
  private readonly entries = new Map<string, { id: string; count: number; wording: Wording }>();

  /** `subject` keeps notes of one id apart, such as one for each file. */
  add(id: string, wording: Wording, { subject = '', count = 1 } = {}): void {
    const key = `${id}\n${subject}`;
    const entry = this.entries.get(key);
    if (entry) entry.count += count;
    else this.entries.set(key, { id, count, wording });
  }

  list(): Note[] {
    return [...this.entries.values()].map(({ id, count, wording }) => ({ id, text: wording(count) }));
  }
}
