// A sub-agent's limits in `.agents` are compared here with the keys of a tool's copy.
import {
  agentLimits,
  areEquivalent,
  isWithin,
  type Limits,
  listedLimits,
  NO_LIMITS,
  namesIn,
} from '../../../../shared/tool-limits.ts';
import { inOwnNames, type LimitFormat, readLimits } from '../../../tools/formats/agent-limits.ts';
import { unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { pick } from '../../../tools/formats/keys.ts';
import type { SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';

export class AgentLimits {
  readonly format: LimitFormat;
  /** The servers come from this layer alone, so that every machine writes the same. */
  readonly servers: string[];

  constructor({ entries }: SyncContext, format: LimitFormat) {
    this.format = format;
    this.servers = entries.flatMap(({ kind, spelling }) => (kind === 'mcp-server' ? spelling : []));
  }

  of({ fields }: SyncedEntry<'agent'>): Limits {
    const limits = agentLimits(fields, this.servers);
    // An agent that names skills needs the tool that loads them. No tool can narrow it, so the list is not carried.
    return fields.skills?.length === 0 ? { ...limits, deny: [...limits.deny, { tool: 'skill' }] } : limits;
  }

  /** The result is what the tool itself makes of these keys. */
  enforced(keys: object, ...others: object[]): Limits {
    const own = pick(keys, this.format.keys);
    // Most agents have no limit, and reading none costs as much as reading some.
    const isEmpty = others.length === 0 && Object.keys(own).length === 0;
    const lists = isEmpty ? {} : readLimits(this.format, own, ...others).lists;
    return listedLimits(inOwnNames(this.format, lists), this.servers);
  }

  /** The result is what an import makes of these keys, which takes in those that the tool passes over. */
  meant(keys: object, ...others: object[]): Limits {
    return listedLimits(readLimits(this.format, keys, ...others).lists, this.servers);
  }

  /** `there` is `own`, or as near to it as an export comes. */
  isCopyOf(own: Limits, there: Limits): boolean {
    if (areEquivalent(own, there)) return true;
    const exported = unlessUntranslatable(() => this.enforced(this.format.write(own, this.servers)));
    return exported !== undefined && areEquivalent(exported, there);
  }

  /** An import carries a key if Dotdeck can enforce the limit that it sets. */
  isCarried(key: string, value: unknown): boolean {
    const { lists, isOff, unenforceable } = readLimits(this.format, { [key]: value });
    return unenforceable.length === 0 && (isOff || key === 'tools' || !isWithin(NO_LIMITS, listedLimits(lists)));
  }

  /** The result spells the keys as an export does, so that a list in brackets and one with commas are the same. */
  inPlainSpelling(keys: object): Record<string, unknown> {
    const plain = (key: string, value: unknown) => {
      // Front matter gives every scalar back as text.
      if (value === true) return 'true';
      const list = [value].flat();
      if (!/^(?:tools|disallowedTools)$/.test(key) || !list.every((item) => typeof item === 'string')) return value;
      return this.format.joinsNames ? namesIn(list).join(', ') || [] : namesIn(list);
    };
    return Object.fromEntries(Object.entries(keys).map(([key, value]) => [key, plain(key, value)]));
  }
}
