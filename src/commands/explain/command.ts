import type { Command } from 'commander';
import { examples, repeated } from '../../cli/input-options.js';
import { terminalOptions } from '../../cli/terminal.js';

async function run(id: string | undefined, { rules = [] }: { rules?: string[] }): Promise<void> {
  const { causePage, listCauses } = await import('../../session/cause-list.js');
  const { renderCauseList, renderPage } = await import('./print.js');
  process.stdout.write(
    id === undefined
      ? renderCauseList(await listCauses(rules), terminalOptions())
      : renderPage(await causePage(id, rules), terminalOptions()),
  );
}

export function define(program: Command): void {
  program
    .command('explain')
    .description("list the causes, or show one cause's page")
    .argument('[id]', 'a cause id, such as unbounded-queue')
    .option('--rules <file>', 'include your own rules (repeatable)', repeated)
    .addHelpText('after', examples('sgltriage explain', 'sgltriage explain unbounded-queue'))
    .action(run);
}
