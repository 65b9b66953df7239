import { closeSync, readSync, writeFileSync } from 'node:fs';
import { LineSplitter } from '../../input/lines.js';

const BUFFER_SIZE = 64 * 1024;

/** An open file that lines are appended to and read back from, synchronously as the fold runs. */
export class LineFile {
  private pending = '';

  constructor(private readonly descriptor: number) {}

  append(line: string): void {
    this.pending += `${line}\n`;
    if (this.pending.length >= BUFFER_SIZE) this.flush();
  }

  forEach(visit: (line: string) => void): void {
    this.flush();
    const splitter = new LineSplitter(visit);
    const buffer = Buffer.alloc(BUFFER_SIZE);
    for (
      let position = 0, size;
      (size = readSync(this.descriptor, buffer, 0, BUFFER_SIZE, position)) > 0;
      position += size
    )
      splitter.write(buffer.subarray(0, size));
  }

  close(): void {
    this.flush();
    closeSync(this.descriptor);
  }

  private flush(): void {
    writeFileSync(this.descriptor, this.pending);
    this.pending = '';
  }
}
