import { InvalidArgumentError, Option } from 'commander';

export function incidentOption(description: string): Option {
  return new Option('--incident <number>', description).argParser((value: string): number => {
    // The overview prints it as #3.
    const number = Number(/^#?(\d{1,9})$/.exec(value)?.[1]);
    if (!(number > 0)) throw new InvalidArgumentError('Give its number in the overview, which counts from 1.');
    return number;
  });
}
