import { ConfigError } from '../config/config.ts';
import { prepareToCount, stopCounting } from '../cost/counter.ts';
import type { CommonOptions } from './common-options.ts';
import { asMarkdown, asText } from './diff-format.ts';
import { printJson, write } from './terminal.ts';

interface DiffOptions extends CommonOptions {
  format?: 'text' | 'markdown';
}

export async function diff(options: DiffOptions, ref = ''): Promise<number> {
  if (options.json && options.format === 'markdown')
    throw new ConfigError('--json and --format each choose a format. Leave one out.');
  const personal = (['config', 'profile', 'preset'] as const).find((name) => options[name]);
  if (personal) throw new ConfigError(`diff reads the repository alone, so --${personal} has no effect. Leave it out.`);
  const { workspace, trustedRoot: trustedRoots } = options;
  // The tokenizer's tables load on their own thread while the code is loaded and the sides are read.
  prepareToCount();
  const { compareWith } = await import('../diff/compare.ts');
  const choices = { isExact: workspace !== undefined, trustedRoots };
  const report = await compareWith(workspace ?? '.', ref, choices).finally(() => void stopCounting());
  if (options.json) printJson(report);
  else write(options.format === 'markdown' ? asMarkdown(report) : asText(report));
  return 0;
}
