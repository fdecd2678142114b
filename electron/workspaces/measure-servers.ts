// On request, servers are started, listed and stopped, so that their cost is known.
import pLimit from 'p-limit';
import type { Measured } from '../../shared/context.ts';
import { DotdeckError, messageOf, systemCode } from '../../shared/errors.ts';
import { isInUse, TOOL_NAMES, type ViewedToolId } from '../../shared/loading.ts';
import { quote } from '../base/diagnostics.ts';
import { truncate } from '../base/truncate.ts';
import { whyNotAdmitted } from '../cost/admission.ts';
import { type ToolServer, toolServerOf } from '../cost/tool-server.ts';
import { normalizeId } from '../formats/names.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { isFromWorkspace } from '../mcp/launch.ts';
import { listingKeyOf } from '../mcp/listing-key.ts';
import { MAX_MESSAGE_CHARACTERS } from '../mcp/server.ts';
import { effective, type ResolvedEntryOf } from '../protocol/entry.ts';
import { UntranslatableError } from '../tools/formats/errors.ts';
import { type Activation, assertRunnable, type EntryApproval, howToReview, whyWithheld } from '../trust/activation.ts';
import { Audit } from '../trust/audit/audit.ts';
import type { Services } from './services.ts';
import type { Workspace } from './workspace.ts';

const AT_ONCE = 4;
/** A server's own limit for starting comes first, but a file may set that to days. */
const LIMIT_MS = 120_000;
const IN_EMPTY_FOLDER =
  "Dotdeck starts your own servers in an empty folder, so that they run none of a workspace's code.";
const NO_SAVED_KEYS = "Dotdeck's saved keys go only to the servers of .agents/mcp.json.";

interface MeasureInput {
  tools: readonly ViewedToolId[];
  ids?: string[];
  inspection: Inspection;
  workspace: Workspace;
  services: Services;
  signal: AbortSignal;
  onNotice?(message: string): void;
}

/** One tool has this server. Those with the same key are one. */
interface Wanted {
  tool: ViewedToolId;
  id: string;
  path: string;
  key: string;
  /** Dotdeck's own servers have neither of these. */
  server?: ToolServer;
  whyUntranslatable?: string;
}

interface OwnServer {
  entry: ResolvedEntryOf<'mcp-server'>;
  key: string;
  withheld?: EntryApproval;
}

type Result = Pick<Measured, 'outcome' | 'reason'>;

function ownServers({ entries, approvals, resolution }: Activation, { environment }: Services): OwnServer[] {
  const own = (entry: OwnServer['entry'], withheld?: EntryApproval) => {
    const { key } = listingKeyOf({ entry, config: resolution.config }, environment);
    return { entry, key, withheld };
  };
  return [
    ...effective(entries, 'mcp-server').map((entry) => own(entry)),
    ...approvals.flatMap((item) =>
      item.entry.kind === 'mcp-server' && item.state !== 'approved' ? own(item.entry, item) : [],
    ),
  ];
}

function wantedBy(tool: ViewedToolId, activation: Activation, { inspection, services }: MeasureInput): Wanted[] {
  if (tool === 'dotdeck')
    return ownServers(activation, services).map(({ entry, key }) => ({
      tool,
      id: entry.id,
      path: entry.source.path,
      key,
    }));
  const entries = inspection.tools[tool]?.entries ?? [];
  return entries.flatMap((entry): Wanted | [] => {
    if (entry.kind !== 'mcp-server' || !isInUse(entry.state)) return [];
    const named = { tool, id: entry.id, path: entry.path };
    try {
      const server = toolServerOf(tool, entry, inspection, activation.resolution.config);
      return { ...named, server, key: listingKeyOf(server, services.environment).key };
    } catch (error) {
      if (!(error instanceof UntranslatableError)) throw error;
      return { ...named, key: JSON.stringify([entry.path, entry.id]), whyUntranslatable: error.message };
    }
  });
}

const refusal = (why: string) => new DotdeckError('withheld', why);
const withheldError = (item: EntryApproval) =>
  refusal(`${whyWithheld(item)} ${howToReview('mcp-server', item.entry.id)}`);

/** One request to measure shares its audits and its few places among its servers. */
class Measurement {
  readonly #input: MeasureInput;
  readonly #inTurn = pLimit(AT_ONCE);
  #auditing: Promise<Audit> | undefined;

  constructor(input: MeasureInput) {
    this.#input = input;
  }

  /** The copies are one server, as each of the tools has it. */
  async measure(copies: readonly Wanted[], own: readonly OwnServer[]): Promise<Result> {
    try {
      const start = await this.#chooseStart(copies, own);
      await this.#inTurn(() => this.#withinLimit(start));
      return { outcome: 'listed' };
    } catch (error) {
      const message = this.#input.services.environment.redactor.text(messageOf(error));
      const outcome = systemCode(error) === 'withheld' ? 'needs-approval' : 'failed';
      return { outcome, reason: truncate(message, MAX_MESSAGE_CHARACTERS) };
    }
  }

  async #chooseStart(
    copies: readonly Wanted[],
    own: readonly OwnServer[],
  ): Promise<(signal: AbortSignal) => Promise<void>> {
    const same = own.filter(({ key }) => key === copies[0]?.key);
    const denied = same.find(({ withheld }) => withheld?.state === 'denied')?.withheld;
    if (denied) throw withheldError(denied);
    const approved = same.find(({ withheld }) => !withheld)?.entry;
    if (approved) return (signal) => this.#input.workspace.servers.measure(approved.id, { key: approved.key, signal });

    const servers = copies.flatMap(({ server }) => server ?? []);
    const checks = await Promise.allSettled(servers.map((server) => this.#admit(server, own)));
    const admitted = servers[checks.findIndex(({ status }) => status === 'fulfilled')];
    if (admitted) return (signal) => this.#startOther(admitted, signal);
    if (same[0]?.withheld) throw withheldError(same[0].withheld);
    throw checks[0]?.status === 'rejected' ? checks[0].reason : new Error(copies[0]?.whyUntranslatable);
  }

  async #admit(server: ToolServer, own: readonly OwnServer[]): Promise<void> {
    // A copy that differs a little from a denied server must not get round the denial.
    const { key } = listingKeyOf(server, this.#input.services.environment);
    const isCopy = (each: OwnServer) => each.key === key || each.entry.id === normalizeId(server.entry.id);
    const denied = own.find((each) => each.withheld?.state === 'denied' && isCopy(each))?.withheld;
    if (denied && isFromWorkspace(server)) throw withheldError(denied);
    const why = await whyNotAdmitted(server, this.#input.inspection, () => this.#freshAudit());
    if (why) throw refusal(why);
  }

  async #startOther(server: ToolServer, signal: AbortSignal): Promise<void> {
    const { workspace, services } = this.#input;
    // The server may have waited long for its turn.
    const recheck = async () => {
      const activation = await workspace.refresh();
      assertRunnable(activation.resolution);
      await this.#admit(server, ownServers(activation, services));
    };
    try {
      await workspace.servers.measureOther(server, { recheck, signal });
    } catch (error) {
      const { transport, cwd } = server.entry.fields;
      if (systemCode(error) === 'server' && transport === 'stdio' && !cwd && !isFromWorkspace(server))
        throw new Error(`${messageOf(error)}\n${IN_EMPTY_FOLDER}`);
      if (systemCode(error) === 'missing_environment') throw new Error(`${messageOf(error)} ${NO_SAVED_KEYS}`);
      if (systemCode(error) !== 'needs_sign_in') throw error;
      const advice = 'Add it to .agents/mcp.json, and sign in there.';
      throw new Error(`It needs a sign-in, and Dotdeck does not use ${TOOL_NAMES[server.tool]}'s. ${advice}`);
    }
  }

  async #withinLimit(start: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(new Error(`It was not listed within ${LIMIT_MS / 1000} s.`)), LIMIT_MS);
    await start(AbortSignal.any([this.#input.signal, late.signal])).finally(() => clearTimeout(timer));
  }

  /** Those who ask while an audit is being made share it. Acceptances are the workspace's, wherever the tools start. */
  #freshAudit(): Promise<Audit> {
    const { inspection, workspace, services, signal } = this.#input;
    const { home, env } = inspection.start;
    const cwd = workspace.state.activation?.resolution.config.workspace ?? home;
    this.#auditing ??= Audit.of({ ...inspection.limits, cwd, home, env, signal }, services).finally(() => {
      this.#auditing = undefined;
    });
    return this.#auditing;
  }
}

/**
 * Each distinct server of the tools has one result, and starts only if it may. When `signal` aborts, the promise
 * rejects with its reason once every server that was started for this has gone.
 */
export async function measureServers(input: MeasureInput): Promise<Measured[]> {
  const { tools, ids, workspace, services, signal, onNotice } = input;
  await services.environment.ready;
  const activation = await workspace.refresh();
  const all = [...new Set(tools)].flatMap((tool) => wantedBy(tool, activation, input));
  const hasId = (wanted: Wanted, id: string) => normalizeId(wanted.id) === normalizeId(id);
  for (const id of ids ?? [])
    if (!all.some((wanted) => hasId(wanted, id))) onNotice?.(`No MCP server named ${quote(id)} is in use here.`);
  const chosen = all.filter((wanted) => !ids || ids.some((id) => hasId(wanted, id)));

  const [measurement, own] = [new Measurement(input), ownServers(activation, services)];
  const results = await Promise.all(
    [...Map.groupBy(chosen, ({ key }) => key).values()].map(async (copies) => {
      const { id = '', path = '' } = copies[0] ?? {};
      return {
        id,
        path,
        tools: [...new Set(copies.map(({ tool }) => tool))],
        ...(await measurement.measure(copies, own)),
      };
    }),
  );
  signal.throwIfAborted();
  return results;
}
