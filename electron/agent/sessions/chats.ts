import { isDeepStrictEqual } from 'node:util';
import type {
  ChatChoices,
  ModelContext,
  OpenSession,
  Session,
  SessionChoice,
  TracedText,
} from '../../../shared/chat.ts';
import { DotdeckError, messageOf } from '../../../shared/errors.ts';
import { normalizeId } from '../../formats/names.ts';
import { effective } from '../../protocol/entry.ts';
import type { Activation } from '../../trust/activation.ts';
import { splitGrant } from '../../trust/grants.ts';
import { findAgent } from '../find-agent.ts';
import { pickRunner } from '../pick-runner.ts';
import type { AgentServices, RunWorkspace } from '../run.ts';
import type { Runner } from '../runner.ts';
import { setupFor } from '../setup.ts';
import { Chat } from './chat.ts';
import { Sessions } from './sessions.ts';

export interface SessionRequest {
  sessionId?: string;
  agent?: string;
  preset?: string;
  switchModel?: boolean;
}

/** Each workspace has one `Chats`, through which every front end reaches its sessions. */
export class Chats {
  readonly sessions: Sessions;
  readonly #services: AgentServices;
  readonly #workspaceFor: (profileId: string | null) => RunWorkspace;
  readonly #runner: Runner;
  readonly #chats = new Map<string, Chat>();

  constructor(
    services: AgentServices,
    workspace: string | null,
    workspaceFor: (profileId: string | null) => RunWorkspace,
    runner = pickRunner(),
  ) {
    this.sessions = new Sessions(services.store, workspace);
    this.#services = services;
    this.#workspaceFor = workspaceFor;
    this.#runner = runner;
  }

  async choices(profileId: string | null): Promise<ChatChoices> {
    const activation = await this.#activate(profileId);
    return {
      profiles: activation.resolution.config.profileIds,
      ...this.#runner.listModels(activation, this.#services.environment),
      agents: effective(activation.entries, 'agent').map(({ id, fields }) => ({ id, description: fields.description })),
    };
  }

  async create({ profileId = null, presetId = null, agentId = null }: Partial<SessionChoice> = {}): Promise<Session> {
    const activation = await this.#activate(profileId);
    const setup = setupFor(activation, agentId, presetId);
    // The runner throws for a preset that cannot be used.
    this.#runner.selectModel(setup, activation, this.#services.environment);
    const choice = { profileId: activation.resolution.config.profileId, presetId, agentId: setup.agent?.id ?? null };
    return this.sessions.create(choice, this.#promptOf(activation, agentId));
  }

  /** A run of the command line or the library goes to a new session, or to an earlier one on the model asked for. */
  async sessionFor(activation: Activation, { sessionId, agent, preset, switchModel }: SessionRequest): Promise<string> {
    if (!sessionId) {
      // The check comes first, so that a missing key leaves no empty session behind.
      this.#runner.assertReady(setupFor(activation, agent ?? null, preset), activation, this.#services.environment);
      return (await this.create({ agentId: agent, presetId: preset })).id;
    }
    const idOf = (name: string) => findAgent(effective(activation.entries, 'agent'), name)?.id ?? normalizeId(name);
    if (agent && idOf(agent) !== normalizeId(this.sessions.get(sessionId).agentId ?? ''))
      throw new DotdeckError('config', `A session keeps its agent, so this one cannot go on with "${agent}".`);
    return preset !== undefined || switchModel ? (await this.switchModel(sessionId, preset ?? null)).id : sessionId;
  }

  /** A session of another workspace is not found. */
  chat(sessionId: string): Chat {
    const { profileId } = this.sessions.get(sessionId);
    const activate = () => this.#activate(profileId);
    const chat =
      this.#chats.get(sessionId) ??
      new Chat({
        sessionId,
        sessions: this.sessions,
        services: this.#services,
        runner: this.#runner,
        workspace: () => this.#workspaceFor(profileId),
        activate,
      });
    this.#chats.set(sessionId, chat);
    return chat;
  }

  async open(sessionId: string): Promise<OpenSession> {
    const { sessions } = this;
    const texts = (parts: TracedText[]) => parts.map(({ text }) => text);
    const activated = await Promise.allSettled([this.#activate(sessions.get(sessionId).profileId)]);
    const items = this.chat(sessionId).items();
    const [session, prompt] = [sessions.get(sessionId), sessions.prompt(sessionId)];
    const open = { session, items, prompt, promptIsStale: false, problem: null, modelChange: null };
    try {
      if (activated[0].status === 'rejected') throw activated[0].reason;
      const activation = activated[0].value;
      const setup = setupFor(activation, session.agentId, session.presetId);
      const history = sessions.history(sessionId, items);
      const { model, change } = this.#runner.selectModel(setup, activation, this.#services.environment, history);
      return {
        ...open,
        session: items.length > 0 ? { ...session, model } : session,
        promptIsStale: !isDeepStrictEqual(texts(this.#promptOf(activation, session.agentId)), texts(prompt)),
        modelChange: change,
      };
    } catch (error) {
      // A session whose profile, agent or model is gone can still be read.
      return { ...open, problem: messageOf(error) };
    }
  }

  async refreshPrompt(sessionId: string): Promise<void> {
    const { profileId, agentId } = this.sessions.get(sessionId);
    this.sessions.setPrompt(sessionId, this.#promptOf(await this.#activate(profileId), agentId));
  }

  context(sessionId: string, contextId: string): ModelContext {
    const context = this.sessions.context(sessionId, contextId);
    if (context) return context;
    throw new DotdeckError('not_found', 'This session does not hold what the model received for that answer.');
  }

  /** The result is what the lead's model last received. */
  lastContext(sessionId: string): ModelContext {
    const contextId = this.chat(sessionId)
      .items()
      .flatMap((item) => (item.type === 'answer' && item.parentId === null ? [item.contextId] : []))
      .at(-1);
    const context = contextId && this.sessions.context(sessionId, contextId);
    if (!context) throw new DotdeckError('not_found', 'No model has answered in this session yet.');
    return context;
  }

  /**
   * The grant is revoked in one session or, for null, everywhere in the workspace. The result is the grant as it was
   * stored.
   */
  revokeGrant(written: string, sessionId: string | null): string {
    const { tool, commands } = splitGrant(written);
    const grant = commands === undefined ? tool : `${tool}(${commands})`;
    if (this.sessions.revokeGrant(grant, sessionId ? this.sessions.get(sessionId).id : null) > 0) return grant;
    throw new DotdeckError('not_found', `There is no grant "${grant}" in this ${sessionId ? 'session' : 'workspace'}.`);
  }

  rename(sessionId: string, title: string): Session {
    if (!title.trim()) throw new DotdeckError('config', 'The title is empty.');
    this.sessions.rename(sessionId, this.#services.environment.redactor.text(title));
    return this.sessions.get(sessionId);
  }

  /**
   * The session keeps its prompt and messages. Null stands for the model that a new session with the same agent would
   * get.
   */
  async switchModel(sessionId: string, presetId: string | null): Promise<Session> {
    const { profileId, agentId } = this.sessions.get(sessionId);
    const activation = await this.#activate(profileId);
    const setup = setupFor(activation, agentId, presetId);
    const { model, presetId: selectedId } = this.#runner.selectModel(setup, activation, this.#services.environment);
    if (!model) throw new DotdeckError('model_unusable', 'The configuration sets no model of its own. Pick a preset.');
    const choice = agentId && presetId === null ? null : selectedId;
    this.sessions.whileIdle(sessionId, () => this.sessions.setModel(sessionId, choice, model));
    return this.sessions.get(sessionId);
  }

  async delete(sessionId: string): Promise<void> {
    await this.chat(sessionId).stop();
    this.sessions.delete(sessionId);
    this.#chats.delete(sessionId);
  }

  async export(sessionId: string): Promise<string> {
    const { exportSession } = await import('./session-file.ts');
    return exportSession(this.sessions, sessionId, this.chat(sessionId).items());
  }

  async import(json: string): Promise<Session> {
    const { importSession } = await import('./session-file.ts');
    const { store, environment } = this.#services;
    return importSession(this.sessions, json, { store, redactor: environment.redactor });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#chats.values()].map((chat) => chat.stop()));
  }

  async #activate(profileId: string | null): Promise<Activation> {
    await this.#services.environment.ready;
    return this.#workspaceFor(profileId).refresh();
  }

  #promptOf(activation: Activation, agentId: string | null): TracedText[] {
    return this.#services.environment.redactor.value(setupFor(activation, agentId).prompt);
  }
}
