import type { Origin } from '../../model/entry.js';
import { copyString } from '../../privacy/copy.js';
import { childOrigin, TextCache, type Envelope, type LogRecord } from '../record/record.js';

const NAME = String.raw`[a-z\d][a-z\d.-]{0,252}`;
const WORDS = new RegExp(`^(${NAME}) (${NAME})(?: (${NAME}))?(?= |$)`);
/** stern says on standard error which containers it follows. */
const NOTICE = new RegExp(`^[+-] ((?:${NAME} )?${NAME}) › (${NAME})$`);
const STAMP = /^ \[?(?:\d{4}-)?\d\d-\d\d[T ]\d\d:\d\d:\d\d/;
/** `--timestamps=short` has no year or zone, so it says no more than the lines around it do. */
const SHORT_STAMP = /^\d\d-\d\d \d\d:\d\d:\d\d(?: |$)/;
/** Kubernetes makes the ends of a Deployment's pod names without vowels, so no word of a sentence looks like one. */
const GENERATED_POD = /-[bcdf-hj-np-tv-xz24-9]{6,10}-[bcdf-hj-np-tv-xz24-9]{5}$/;
const NUMBERED_POD = /[a-z]-\d{1,4}$/;
const OPENING = /^ (?:Traceback \(most|\{"|[IWEF]\d{4} \d\d:|INFO: |\[rank\d|\/[\w./-]{1,500}\.py:\d)/;

/**
 * `pod container message`, with the namespace first when there are several. Without its colours that is just words, so a
 * prefix counts only once stern has announced it, a stamp has followed it, or its pod's name is unmistakable.
 */
export function stern(): Envelope {
  const prefixes = new TextCache<string[]>();
  const origins = new TextCache<Origin>();
  let seen = false;

  function newPrefix(readings: readonly string[][], { text, line }: LogRecord): string[] | undefined {
    const fitting = (fits: (pod: string, rest: string) => boolean): string[] | undefined =>
      readings.find((words) => fits(words.at(-2) ?? '', text.slice(words.join(' ').length)));
    return (
      fitting((pod, rest) => STAMP.test(rest) && (seen || line === 1 || /[\d-]/.test(pod))) ??
      fitting((pod, rest) => GENERATED_POD.test(pod) || (NUMBERED_POD.test(pod) && (seen || OPENING.test(rest))))
    );
  }

  function learn(words: string[]): string[] {
    seen = true;
    return prefixes.set(words.join(' '), words.map(copyString));
  }

  return {
    name: 'stern',
    firstCharacter: /[a-z\d+-]/,
    unwrap(record) {
      const { text } = record;
      const [, ...found] = WORDS.exec(text) ?? [];
      if (found.length === 0) {
        const [, pod, container] = NOTICE.exec(text) ?? [];
        if (pod && container) learn([...pod.split(' '), container]);
        return pod ? 'taken' : 'no';
      }
      const readings = [found.slice(0, 2), ...(found[2] ? [found] : [])];
      const known = readings.map((words) => prefixes.get(words.join(' '))).find(Boolean);
      const words = known ?? newPrefix(readings, record);
      if (!words) return 'no';
      if (!known) learn(words);
      record.origin = words.slice(0, -1).reduce((parent, name) => childOrigin(origins, parent, name), record.origin);
      record.text = text.slice(words.join(' ').length + 1).replace(SHORT_STAMP, '');
      return 'peeled';
    },
  };
}
