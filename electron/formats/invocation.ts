/** A message or a task's prompt of the form `/name args` asks for a skill, a command or a rule. */
export function parseInvocation(text: string): { name: string; rest: string } | undefined {
  const [, name, rest = ''] = /^\/(\S+)(.*)$/s.exec(text.trim()) ?? [];
  return name === undefined ? undefined : { name, rest };
}
