// Whether the names of two files speak of one server launched twice, or of two machines.

const MACHINE = /(?:gpu|node|host|machine|worker|replica|rank)(?:[-_]?\d{1,9}|[-_][a-z](?![a-z]))/g;
const WHEN_OR_JOB = /\d{4}-?\d\d-?\d\d(?:[t_ -]?\d\d(?:[-:_.]?\d\d){0,2})?|\d{4,}/g;
const ATTEMPT =
  /(?<![a-z])(?:run|try|retry|attempt|take|launch|relaunch|start|restart(?:ed)?|v|old|new|before|after|first|second|prev(?:ious)?|current|crash(?:ed)?|fix(?:ed)?)(?:[-_]?\d{1,3})?(?![a-z])/g;

/** A path without what changes from one launch to the next. */
export interface PathWords {
  words: string[];
  /** What tells one machine or replica from another: `gpu03`, `node-b`, or any small number that counts no attempts. */
  places: string[];
}

export function wordsOfPath(path: string): PathWords {
  const lower = path.toLowerCase();
  const rest = lower.replace(MACHINE, ' ').replace(WHEN_OR_JOB, ' ').replace(ATTEMPT, ' ');
  return {
    words: rest.match(/[a-z]+/g) ?? [],
    places: [...(lower.match(MACHINE) ?? []), ...(rest.match(/(?:[a-z]{1,40}[-_.]?)?\d[\d.-]{0,20}(?<=\d)/g) ?? [])],
  };
}

function oneHoldsOther(a: readonly string[], b: readonly string[]): boolean {
  return a.every((each) => b.includes(each)) || b.every((each) => a.includes(each));
}

export function comparePaths(a: PathWords, b: PathWords): 'alike' | 'unlike' | 'elsewhere' {
  if (!oneHoldsOther(a.places, b.places)) return 'elsewhere';
  return oneHoldsOther(a.words, b.words) ? 'alike' : 'unlike';
}
