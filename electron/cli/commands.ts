// Every command and its options are declared here. What a command does is in the file that is named after it.

import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { DEFAULT_SINCE_DAYS } from '../../shared/context-words.ts';
import { APPROVAL_KINDS } from '../../shared/kinds.ts';
import { VIEWED_TOOL_IDS } from '../../shared/loading.ts';
import { CONFLICT_CHOICES, OTHER_TOOL_IDS } from '../../shared/other-tools.ts';
import { findIncompleteChanges } from '../editing/plan/incomplete.ts';
import { dotdeckHomeOf } from '../fs/paths.ts';
import { check } from './check.ts';
import type { CommonOptions } from './common-options.ts';
import { parseBudget, parseCommit, parseSince } from './option-values.ts';
import { note, oneLine } from './terminal.ts';

/** An action does a command's work, and gives its exit code. */
type Action<Options extends CommonOptions> = (options: Options, ...args: string[]) => Promise<number>;

/** `load` imports the command's code, so that each pays only for its own. */
function add<Options extends CommonOptions>(
  parent: Command,
  usage: string,
  description: string,
  load: () => Promise<Action<Options>>,
): Command {
  const command = parent.command(usage).description(description);
  return command.action(async () => {
    process.exitCode = await (await load())(command.optsWithGlobals(), ...command.args);
  });
}

/** An option that may be repeated collects its values. */
const collect = (value: string, earlier: string[] = []) => [...earlier, value];

function addSyncOptions(command: Command): Command {
  return command
    .option('--global', "use the user's files and ~/.agents, not the workspace's")
    .option('--write', 'write the changes; without it they are only shown');
}

/** Commander's own check of choices keeps only the last value. */
function collectTool(name: string, earlier?: string[]): string[] {
  if (OTHER_TOOL_IDS.some((id) => id === name)) return collect(name, earlier);
  throw new InvalidArgumentError(`Allowed choices are ${OTHER_TOOL_IDS.join(', ')}.`);
}

export const program = new Command('dotdeck')
  .description(manifest.description)
  .version(manifest.version)
  .option(
    '-C, --workspace <dir>',
    'the workspace (default: the configured one, else the nearest folder with .agents in this repository)',
  )
  .option('--config <file>', "the configuration file (default: config.toml in Dotdeck's home)")
  .option('--profile <id>', 'apply a profile on top of the configuration')
  .option('--preset <id>', 'select a model preset')
  .option('--strict', 'run nothing while the files have an error')
  .option('--trusted-root <dir>', 'let links lead into this folder too; may be relative, and repeated', collect)
  .option('--json', 'print JSON')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: (message) => note(message.replace(/^error: /, '').trimEnd()) })
  .exitOverride()
  .hook('preAction', (_, command) => {
    // The journal lies in the home, which a check of the repository alone must not read.
    if (command.name() === 'undo' || command.opts().scope === 'workspace') return;
    for (const { id, title } of findIncompleteChanges(dotdeckHomeOf(process.env)))
      note(
        `"${oneLine(title)}" was cut short, and is incomplete. "dotdeck undo ${id}" puts back what it changed; with --dismiss, it stays as it is.`,
      );
  });

add(program, 'open [dir]', 'open the app on a workspace', async () => (await import('./open.ts')).open);
add(program, 'inspect', 'show what is in effect, and why', async () => (await import('./inspect.ts')).inspect)
  .addOption(
    new Option('--as <tool>', 'show what this tool loads when it starts in the folder').choices([
      ...VIEWED_TOOL_IDS,
      'all',
    ]),
  )
  .option('--assume-trusted', 'with --as: answer as if you had trusted the folder in that tool');
const costing = "rank what a tool's context costs, and say what is used, which reads your local transcripts";
add(program, 'context', costing, async () => {
  (await import('../cost/counter.ts')).prepareToCount();
  return (await import('./context.ts')).context;
})
  .addOption(new Option('--as <tool>', 'answer for this tool').choices([...VIEWED_TOOL_IDS, 'all']).default('dotdeck'))
  .addOption(
    new Option('--since <period>', 'count use in this period: 12h, 30d, 8w, a date such as 2026-01-31, or all')
      .argParser(parseSince)
      .default(parseSince(`${DEFAULT_SINCE_DAYS}d`), `${DEFAULT_SINCE_DAYS}d`),
  )
  .option('--budget <tokens>', 'exit 1 if more than this is sent with every request, as in 8000 or 8k', parseBudget)
  .option('--measure', 'first start the approved servers, and list their tools')
  .option('--assume-trusted', 'answer as if you had trusted the folder in that tool; this approves no server')
  .option('--verbose', "list all of each server's tools");
add(program, 'check', 'list the problems; exit 1 on any error', async () => check)
  .addOption(
    new Option('--scope <scope>', 'with workspace: read the repository alone, so that every machine gets one answer')
      .choices(['all', 'workspace'])
      .default('all'),
  )
  .addOption(
    new Option('--fail-on <severity>', 'exit 1 on this or worse').choices(['error', 'warning']).default('error'),
  )
  .addOption(
    new Option('--format <format>', 'print text (the default), annotations for GitHub Actions, or SARIF').choices([
      'text',
      'github',
      'sarif',
    ]),
  )
  .option('--verbose', 'also list the notes and the accepted findings')
  .option('--fix', "make the workspace's fixes that cannot change the meaning, and show the diff")
  .option('--global', "with --fix: also fix the user's own files, such as ~/.agents")
  .addOption(
    new Option(
      '--accept [reason]',
      "accept the workspace's warnings in .agents/dotdeck.toml, for a reason that you must give",
    ).conflicts(['fix', 'global']),
  )
  .option('--create', 'with --accept: create the .agents folder if there is none')
  .option(
    '--only <file:line>',
    'fix or accept at this place alone; --accept also takes a file or a code; may be repeated',
    collect,
  )
  .option('--dry-run', 'only show the diff that --fix or --accept would make');
const diffing = 'show what the agents get now that they did not get at a git revision';
add(program, 'diff <ref>', diffing, async () => (await import('./diff.ts')).diff).addOption(
  new Option('--format <format>', "markdown suits a pull request's comment, and is empty when nothing changed").choices(
    ['text', 'markdown'],
  ),
);
add(
  program,
  'doctor',
  "name the commands, paths and variables that any tool's servers and hooks lack on this machine; exit 1 if any",
  async () => (await import('./doctor.ts')).doctor,
);
add(
  program,
  'undo [id]',
  'undo the latest change, or the one with this ID',
  async () => (await import('./undo.ts')).undo,
)
  .option('--list', 'list the changes in the journal instead')
  .option('--dry-run', 'only show the diff')
  .option('--verbose', 'print the diff, however long it is')
  .option('--overwrite <file>', 'also restore this file, and discard its later edits; may be repeated', collect)
  .option('--dismiss', 'leave a change that was cut short as it is, and stop pointing it out')
  .option('--create', 'allow it to recreate a .agents folder');
for (const [name, description] of [
  ['disable', "switch entries off, as in 'skill:pdf-*' or mcp-tool:github/delete_repo"],
  ['enable', 'switch entries on again'],
] as const) {
  add(program, `${name} <kind:glob...>`, description, async () => (await import('./switch.ts'))[name])
    .option('--global', "change the user's own files, for every workspace")
    .option('--dry-run', 'only show the diff');
}
add(
  program,
  'run [prompt...]',
  'run the agent; piped input is attached, and a last word "-" waits for it',
  async () => (await import('./run.ts')).run,
)
  .option('--session <id>', 'continue a session; with no prompt, retry its last turn')
  .option('--switch-model', 'with --session: continue with the model that is configured now')
  .option('--runner <name>', 'answer with this runner, such as claude-code; with --session, move the session to it')
  .option('--agent <id>', 'talk directly to the agent with this ID or name')
  .option('--allow <tool>', 'allow a tool without asking, as in "shell(git diff *)"; may be repeated', collect);

const loadRunners = () => import('./runners.ts');
const listingRunners = 'list the agents that can answer, and what Dotdeck cannot enforce for each';
const runners = add(program, 'runners', listingRunners, async () => (await loadRunners()).list);
add(runners, 'install <name>', "install an agent's adapter with npm", async () => (await loadRunners()).install);

const onConflict = () =>
  new Option(
    '--on-conflict <choice>',
    'where .agents has another version: keep it (the default), replace it, or rename the other',
  ).choices(CONFLICT_CHOICES);
const toTool = (description: string) =>
  new Option('--to <tool>', `${description}; may be repeated`).choices(OTHER_TOOL_IDS).argParser(collectTool);
const onlyItem = () =>
  new Option('--only <kind:id>', 'only this item, as in mcp-server:github; may be repeated').argParser(collect);

const adopting = "gather every tool's files and edits into .agents, and export to the tools in use";
addSyncOptions(add(program, 'adopt', adopting, async () => (await import('./adopt.ts')).adopt))
  .addOption(onConflict())
  .addOption(toTool('a further tool to export to'));

const importing = "bring another tool's set-up, or its edits, into .agents; with no tool, list what there is";
addSyncOptions(add(program, 'import', importing, async () => (await import('./import.ts')).importFrom))
  .addOption(new Option('--from <tool>', 'the tool to import from').choices(OTHER_TOOL_IDS))
  .addOption(onlyItem())
  .addOption(onConflict())
  .option('--create', 'create the .agents folder if there is none');

const exporting = 'export .agents to other tools; by default, to those in dotdeck.toml';
addSyncOptions(add(program, 'export', exporting, async () => (await import('./export.ts')).exportTo))
  .addOption(toTool('a tool to export to'))
  .addOption(onlyItem())
  .option('--overwrite', 'also replace what was edited there, or what Dotdeck did not write')
  .addOption(new Option('--check', 'write nothing; exit 1 if a tool has drifted').conflicts(['write', 'overwrite']))
  .addOption(
    new Option('--accept <reason>', 'with --to and --only: accept that the item differs there').conflicts([
      'check',
      'overwrite',
    ]),
  );

const loadSkills = () => import('./skills.ts');
/** The tokenizer's tables load while the source is fetched. */
async function loadSkillsToReview() {
  (await import('../cost/counter.ts')).prepareToCount();
  return loadSkills();
}
const changesSkills = (command: Command) =>
  command
    .option('--write', 'write the changes; without it they are only shown')
    .option('--verbose', 'print every text and list every file');
const commitOption = () =>
  new Option(
    '--commit <commit>',
    'take this commit, such as the one that you read, and go on following the ref',
  ).argParser(parseCommit);
const managingSkills = 'install and update skills from git; alone, list them';
const skills = add(program, 'skills', managingSkills, async () => (await loadSkills()).list).option(
  '--global',
  "use the user's skills in ~/.agents, not the workspace's",
);
const addingSkills = 'install from owner/repo, a git URL, a link to a folder on GitHub, or a local path';
changesSkills(add(skills, 'add <source>', addingSkills, async () => (await loadSkillsToReview()).add))
  .option('--skill <names...>', 'only these skills')
  .option('--ref <ref>', 'follow this branch, tag or commit')
  .addOption(commitOption())
  .option('--overwrite', 'also replace a skill of the same name')
  .addOption(
    new Option('--list', "only list the source's skills, with their descriptions").conflicts([
      'skill',
      'commit',
      'overwrite',
      'write',
    ]),
  );
add(skills, 'list', "list the lock's skills, with their origins and edits", async () => (await loadSkills()).list);
const checkingSkills = 'ask the sources for updates; exit 1 unless all are up to date';
add(skills, 'outdated [names...]', checkingSkills, async () => (await loadSkills()).outdated);
const updatingSkills = "merge the sources' changes with your edits";
changesSkills(add(skills, 'update [names...]', updatingSkills, async () => (await loadSkillsToReview()).update))
  .option('--ref <ref>', 'follow this branch, tag or commit from now on')
  .addOption(commitOption())
  .addOption(
    new Option('--on-conflict <choice>', "in a conflict: keep your lines, or replace them with the source's").choices([
      'keep',
      'replace',
    ]),
  );
const restoringSkills = 'restore the skills exactly as the lock pins them';
changesSkills(
  add(skills, 'install [names...]', restoringSkills, async () => (await loadSkillsToReview()).install),
).option('--overwrite', 'also discard local edits');
const removingSkills = 'remove skills, with their links and their entries in the lock';
changesSkills(add(skills, 'remove <names...>', removingSkills, async () => (await loadSkills()).remove));

const sessions = program.command('sessions').description("manage this workspace's chat sessions");
const loadSessions = () => import('./sessions.ts');
add(
  sessions,
  'list [text]',
  'list the sessions, or those that contain the text',
  async () => (await loadSessions()).list,
).option('--all', 'list more than the latest 500');
add(sessions, 'show <id>', 'print a transcript', async () => (await loadSessions()).show).option(
  '--context',
  'print what the model last received instead, each part with its file',
);
add(sessions, 'rename <id> <title>', 'rename a session', async () => (await loadSessions()).rename);
add(
  sessions,
  'refresh <id>',
  "update a session's prompt from the current files",
  async () => (await loadSessions()).refresh,
);
add(
  sessions,
  'grants [id]',
  'list the tools allowed in the workspace, and in a session',
  async () => (await loadSessions()).grants,
);
add(
  sessions,
  'revoke <grant> [id]',
  'revoke a grant in the whole workspace, or in one session',
  async () => (await loadSessions()).revoke,
);
add(sessions, 'delete <id>', 'delete a session', async () => (await loadSessions()).remove);
add(sessions, 'export <id>', 'print a session as JSON', async () => (await loadSessions()).exportJson);
add(sessions, 'import <file>', 'add an exported session', async () => (await loadSessions()).importJson);

const memory = program.command('memory').description('use the knowledge store');
const loadMemory = () => import('./memory.ts');
add(memory, 'list', 'list the entries', async () => (await loadMemory()).list);
add(memory, 'search <text...>', 'search the entries', async () => (await loadMemory()).search);
add(memory, 'add <text...>', 'add an entry of your own', async () => (await loadMemory()).add)
  .option('--topic <topic>', 'a topic; may be repeated', collect)
  .option('--importance <level>', 'low, normal (the default), high, critical, or a number from 0 to 1');
add(memory, 'remove <id>', 'remove an entry that you or the agent added', async () => (await loadMemory()).remove);

const trust = program.command('trust').description('review and decide what a workspace may run');
const loadTrust = () => import('./trust.ts');
const takesItem = (command: Command, [kind, id] = ['<kind>', '<id>']) =>
  command.addArgument(new Argument(kind).choices(APPROVAL_KINDS)).argument(id);
add(trust, 'list', 'list the items that need approval', async () => (await loadTrust()).list);
takesItem(add(trust, 'show', 'show all that an approval would cover', async () => (await loadTrust()).show));
takesItem(add(trust, 'approve', 'approve an item as it was shown', async () => (await loadTrust()).approve))
  .requiredOption('--fingerprint <fingerprint>', 'the fingerprint that "show" printed')
  .option('--details <fingerprint>', 'for a task: refuse if its skills or limits changed since "show" printed this')
  .option('--allow <tool>', 'a tool that the task may use unattended; may be repeated', collect);
takesItem(add(trust, 'deny', 'deny an item until it changes', async () => (await loadTrust()).deny));
takesItem(
  add(trust, 'revoke', "forget one decision, or all of the workspace's", async () => (await loadTrust()).revoke),
  ['[kind]', '[id]'],
);
add(trust, 'log', 'list past decisions', async () => (await loadTrust()).log);

const loadAudit = () => import('./audit.ts');
const auditing = 'list all that the workspace can make your other tools run';
const audit = add(program, 'audit', auditing, async () => (await loadAudit()).list)
  .option('--global', 'audit your own set-up, with its plugins')
  .option('--check', 'list only what is new or changed, and exit 1 if anything is')
  .option('--verbose', 'shorten nothing, and name every file that was read');
add(audit, 'show <fingerprint>', 'show an item whole, with its scripts', async () => (await loadAudit()).show);
add(
  audit,
  'accept [fingerprints...]',
  'record that you have read these items',
  async () => (await loadAudit()).accept,
).option('--all', 'accept every item as it is now');
add(audit, 'revoke [fingerprints...]', 'make these items new again', async () => (await loadAudit()).revoke).option(
  '--all',
  'revoke every item',
);

const mcp = program.command('mcp').description('use the MCP servers that are in effect and approved');
add(mcp, 'tools [id]', 'list the tools of every server, or of one', async () => (await import('./mcp.ts')).tools);
add(mcp, 'call <id> <tool> [json]', 'call a tool with a JSON object', async () => (await import('./mcp.ts')).call);

const tasks = program.command('tasks').description("use this workspace's scheduled tasks, and the global ones");
const loadTasks = () => import('./tasks.ts');
add(tasks, 'list', 'list the tasks, with their states and next runs', async () => (await loadTasks()).list);
const takesTask = (command: Command) =>
  command.option('--global', 'use the global task, when the workspace has one with the same ID');
takesTask(add(tasks, 'run <id>', 'run a task now', async () => (await loadTasks()).run));
takesTask(add(tasks, 'history [id]', 'list past runs', async () => (await loadTasks()).history));
takesTask(add(tasks, 'pause [id]', 'pause a schedule', async () => (await loadTasks()).pause)).option(
  '--all',
  "pause every task in every workspace, as the tray's Pause all does",
);
takesTask(
  add(tasks, 'resume [id]', 'resume a schedule, also after failures', async () => (await loadTasks()).resume),
).option('--all', 'undo Pause all; a task that was paused separately stays paused');
takesTask(
  add(
    tasks,
    'grant <id> [tools...]',
    'set the tools that a task may use unattended',
    async () => (await loadTasks()).grant,
  ),
);
add(tasks, 'transcript <run>', "print a past run's transcript", async () => (await loadTasks()).transcript);

const workspaces = program.command('workspaces').description('re-link or forget a workspace whose folder has moved');
const loadWorkspaces = () => import('./workspaces.ts');
add(
  workspaces,
  'list',
  'list the workspaces that Dotdeck has stored data for',
  async () => (await loadWorkspaces()).list,
);
add(
  workspaces,
  'relink <old> [new]',
  "move an old path's chats, knowledge, schedules and history to this workspace, or to the new path",
  async () => (await loadWorkspaces()).relink,
);
add(
  workspaces,
  'forget <old>',
  'erase everything that is stored for a missing folder',
  async () => (await loadWorkspaces()).forget,
);

const serving = "serve Dotdeck's own agent over the Agent Client Protocol, on standard input and output";
add(program, 'acp', serving, async () => (await import('./acp/serve.ts')).serve);

add(program, 'daemon', 'run the scheduler with no window', async () => (await import('./daemon.ts')).daemon)
  .option('--once', 'run what is due, then exit')
  .option('--startup', 'with --once: also run the tasks that have runOnStartup');
