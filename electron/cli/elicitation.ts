// An MCP server's request for input is put to the terminal, one field at a time.
import { revealInvisible } from '../../shared/invisible.ts';
import { type Choice, fieldsOf, type InputField, readField, toText } from '../../shared/schema-form.ts';
import { describeWish, type Elicit } from '../../shared/servers.ts';
import { readAnswer } from './ask.ts';
import { oneLine, paint, write } from './terminal.ts';

const say = (...lines: string[]) => write(`${lines.join('\n')}\n`, process.stderr);
const quoted = (text: string) => revealInvisible(text).replace(/^/gm, '  │ ');

async function confirm(question: string, signal: AbortSignal): Promise<boolean> {
  return /^y(es)?$/i.test((await readAnswer(`${question} [y]es, [N]o: `, signal)).trim());
}

/** A choice is given by its value, its label or its number. */
function choose(choices: Choice[], typed: string): Choice | undefined {
  const word = typed.trim().toLowerCase();
  const named = choices.find(({ value, label }) => [String(value), label].some((each) => each.toLowerCase() === word));
  return named ?? choices[Number(word) - 1];
}

function readTyped(field: InputField, typed: string): ReturnType<typeof readField> {
  const { type, choices, initial } = field;
  if (!typed.trim()) return readField(field, initial === undefined ? '' : toText(field, initial));
  if (type === 'boolean')
    return /^(y|yes|true|n|no|false)$/i.test(typed.trim())
      ? { value: /^[yt]/i.test(typed.trim()) }
      : { fault: 'Type y or n.' };
  if (!choices) return readField(field, typed.trim());
  const chosen = (type === 'array' ? typed.split(',') : [typed]).map((word) => choose(choices, word));
  if (chosen.includes(undefined)) return { fault: `Type a number from 1 to ${choices.length}.` };
  const values = [...new Set(chosen.map((choice) => choice?.value))];
  return readField(field, toText(field, type === 'array' ? values : values[0]));
}

/** The result is undefined once the input has ended. */
async function askField(field: InputField, signal: AbortSignal): Promise<{ value?: unknown } | undefined> {
  const { name, title, description, type, choices, initial, isRequired } = field;
  if (description) say(paint('dim', oneLine(description), process.stderr));
  if (choices && type !== 'boolean') say(...choices.map(({ label }, index) => `  ${index + 1}. ${oneLine(label)}`));
  const hints = [
    type === 'boolean' && 'y or n',
    type === 'array' && choices && 'any number, with commas',
    initial === undefined ? !isRequired && 'optional' : `default ${toText(field, initial)}`,
  ].filter(Boolean);
  const prompt = oneLine(`${title || name}${hints.length > 0 ? ` (${hints.join('; ')})` : ''}:`);
  for (;;) {
    const typed = await readAnswer(`${prompt} `, signal);
    if (process.stdin.readableEnded) return undefined;
    const { value, fault } = readTyped(field, typed);
    if (!fault) return { value };
    say(paint('red', fault, process.stderr));
  }
}

export const elicitOnTerminal: Elicit = async (request, signal) => {
  say('', paint('bold', oneLine(describeWish(request)), process.stderr), quoted(request.message));
  if (request.mode === 'url') {
    say(quoted(request.url));
    const question = request.isRequired ? 'Have you finished on that page?' : 'Will you open it in your browser?';
    return { action: (await confirm(question, signal)) ? 'accept' : 'decline' };
  }
  const fields = fieldsOf(request.schema);
  if (!(await confirm(fields.length > 0 ? 'Fill in its form?' : 'Accept?', signal))) return { action: 'decline' };
  const answers: [string, unknown][] = [];
  for (const field of fields) {
    const answer = await askField(field, signal);
    if (!answer) return { action: 'cancel' };
    if (answer.value !== undefined) answers.push([field.name, answer.value]);
  }
  if (fields.length > 0 && !(await confirm('Send these answers?', signal))) return { action: 'cancel' };
  return { action: 'accept', content: Object.fromEntries(answers) };
};
