import { markdown, type World } from '../../support/world.ts';

const STEP = '- Read the files that the request names, make the smallest change that works, and run the tests.\n';

/** One skill in ten needs a full YAML parser, as some in real folders do. */
function frontMatter(name: string, index: number): string {
  const description = `Handles job ${index} of the release checklist. Use when asked to plan, run or review that job.`;
  return index % 10 === 0
    ? `name: ${name}\ndescription: >-\n  ${description}\nmetadata:\n  version: "1.${index}"`
    : `name: ${name}\ndescription: ${description}`;
}

/** Skills of 1 to 4 KB are written into the workspace. The result has their folders' paths from there. */
export function generateSkills(world: World, count: number): string[] {
  return Array.from({ length: count }, (_, index) => {
    const name = `job-${index}`;
    const folder = `.agents/skills/${name}`;
    const body = `\n# Job ${index}\n\n${STEP.repeat(10 + (index % 30))}`;
    world.write({ [`ws/${folder}/SKILL.md`]: markdown(frontMatter(name, index), body) });
    return folder;
  });
}
