// Any reader of skills must at least list each folder, and read the skill file that it finds there.
import { readdirSync, readFileSync } from 'node:fs';

const root = process.argv[2];
let count = 0;
for (const folder of readdirSync(root)) {
  const file = readdirSync(`${root}/${folder}`).find((name) => name.toLowerCase() === 'skill.md');
  if (readFileSync(`${root}/${folder}/${file}`, 'utf8')) count += 1;
}
console.log(count);
