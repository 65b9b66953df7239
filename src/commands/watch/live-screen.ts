const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';

/** The terminal's alternate screen, without cursor or line wrap. It is given back however the process ends. */
export class LiveScreen {
  private frame = '';
  private open = true;

  constructor(private readonly terminal: NodeJS.WriteStream) {
    terminal.write(ENTER);
    terminal.on('resize', () => (this.frame = ''));
    process.once('exit', () => this.close());
  }

  draw(lines: readonly string[]): void {
    // Each line is erased as it is replaced. Clearing the screen first would flicker.
    const frame = `\x1b[H${lines.map((line) => `\x1b[K${line}`).join('\r\n')}\x1b[J`;
    if (frame !== this.frame) this.terminal.write((this.frame = frame));
  }

  close(): void {
    if (this.open) this.terminal.write(LEAVE);
    this.open = false;
  }
}
