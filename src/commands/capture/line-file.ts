import { closeSync, readSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { cannot } from '../../analysis/gate/files.js';
import { LineSplitter } from '../../input/lines.js';
import { openNameless } from '../../input/sources/temporary-file.js';

const BUFFER_SIZE = 64 * 1024;

function inTemporaryFolder<Result>(act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    return cannot(`write a temporary file in ${tmpdir()} (TMPDIR moves it)`)(error);
  }
}

/** Lines to append and read back, synchronously as the fold runs. The file has no name, so nothing can leave it behind. */
export class LineFile {
  private readonly descriptor = inTemporaryFolder(openNameless);
  private pending = '';

  append(line: string): void {
    this.pending += `${line}\n`;
    if (this.pending.length >= BUFFER_SIZE) this.flush();
  }

  *chunks(): Generator<Buffer> {
    this.flush();
    for (let position = 0; ;) {
      const buffer = Buffer.allocUnsafe(BUFFER_SIZE);
      const size = readSync(this.descriptor, buffer, 0, BUFFER_SIZE, position);
      if (size === 0) return;
      position += size;
      yield buffer.subarray(0, size);
    }
  }

  forEach(visit: (line: string) => void): void {
    const splitter = new LineSplitter(visit);
    for (const chunk of this.chunks()) splitter.write(chunk);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private flush(): void {
    inTemporaryFolder(() => writeFileSync(this.descriptor, this.pending));
    this.pending = '';
  }
}
