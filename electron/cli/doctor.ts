import { count, listOf } from '../../shared/count.ts';
import type { Missing } from '../../shared/doctor.ts';
import { describeEntry, describeExamined, namesOfTools } from '../../shared/doctor-words.ts';
import { examine } from '../doctor/doctor.ts';
import { dotdeckHomeOf } from '../fs/paths.ts';
import { Environment } from '../secrets/environment.ts';
import { sealedVault } from '../secrets/look-up-variables.ts';
import { type CommonOptions, resolveFor } from './common-options.ts';
import { inspectFor } from './other-tools.ts';
import { oneLine, paint, print, printJson, shortPath } from './terminal.ts';

const MOST_PLACES = 8;

function describe({ message, advice, name, places }: Missing, userHome: string): string[] {
  const lines = places.slice(0, MOST_PLACES).map((place) => {
    const position = shortPath(place.path, userHome) + (place.line ? `:${place.line}` : '');
    const what = describeEntry(place) + (place.written === name ? '' : `: ${place.written}`);
    const tools = place.tools.length > 0 ? paint('dim', `  (${listOf(namesOfTools(place.tools))})`) : '';
    return `  ${position}  ${oneLine(what)}${tools}`;
  });
  const more = places.length - lines.length;
  return [
    paint('bold', oneLine(message)),
    ...lines,
    ...(more > 0 ? [paint('dim', `  and ${more} more; --json lists them all`)] : []),
    `  ${oneLine(advice)}`,
    '',
  ];
}

export async function doctor(options: CommonOptions): Promise<number> {
  const resolution = await resolveFor(options);
  const home = dotdeckHomeOf(process.env);
  let vaultFailure: string | undefined;
  const vault = sealedVault(home, (message) => {
    vaultFailure = message;
  });
  // A terminal already has the login shell's variables, so no shell is started for them.
  const environment = new Environment(process.env, undefined, vault);
  const inspection = await inspectFor(resolution.config, options, { assumeTrusted: true, onlyPresent: true });
  await environment.ready;
  const report = await examine({ resolution, inspection, environment, vaultFailure });
  const { missing, notJudged } = report;
  if (options.json) printJson(report);
  else {
    const verdict =
      missing.length > 0 ? `${count(missing.length, 'thing is', 'things are')} missing` : 'Nothing was found missing';
    print(
      ...missing.flatMap((each) => describe(each, resolution.config.userHome)),
      ...(notJudged.length > 0
        ? [paint('bold', 'Not judged'), ...notJudged.map((text) => `  ${oneLine(text)}`), '']
        : []),
      `${verdict} on this machine. ${describeExamined(report)}`,
    );
  }
  return missing.length > 0 ? 1 : 0;
}
