import type { Note } from '../model/analysis.js';

type Wording = (count: number) => string;

interface NoteOptions {
  /** Keeps notes of one id apart, such as one for each file. */
  subject?: string;
  count?: number;
  /** Part of the input was not read or not understood. The failure may be in that part, so nothing is called healthy. */
  unread?: boolean;
}

/** What the reader should know about the input. Repeats of one note are counted, not listed. */
export class Notes {
  private readonly entries = new Map<string, { id: string; count: number; unread: boolean; wording: Wording }>();

  add(id: string, wording: Wording, { subject = '', count = 1, unread = false }: NoteOptions = {}): void {
    const key = `${id}\n${subject}`;
    const entry = this.entries.get(key);
    if (entry) entry.count += count;
    else this.entries.set(key, { id, count, unread, wording });
  }

  list(): Note[] {
    return [...this.entries.values()].map(({ id, count, unread, wording }) => ({
      id,
      text: wording(count),
      count,
      ...(unread && { unread }),
    }));
  }
}
