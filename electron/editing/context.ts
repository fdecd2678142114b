// A front end tells the editing service of a workspace in these terms, since editing/ knows neither hosts nor agents.
import type { ToolStart } from '../../shared/inspection.ts';
import type { ProviderOffer } from '../../shared/workspace.ts';
import type { Overrides } from '../config/protocol-settings.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import type { ToolFiles } from '../protocol/opened-files.ts';
import type { Resolution } from '../protocol/resolve.ts';
import type { EntryApproval } from '../trust/activation.ts';
import type { Audit } from '../trust/audit/audit.ts';
import type { Decisions } from '../trust/decisions.ts';

export interface OtherTools {
  /** The tools' files are read afresh. */
  inspect(start?: ToolStart): Promise<Inspection>;
  /** A front end that follows the files has this last inspection, once it has made one. */
  readonly latest?: Inspection;
}

/** A plan is made against a workspace as it was last read, and its effects are measured from there. */
export interface Baseline {
  /** The workspace is named by its real path, and is null for the global layer alone. */
  workspace: string | null;
  /** There is no resolution while the configuration does not load. An edit or an undo may be about to fix that. */
  resolution: Resolution | undefined;
  /** The error says why there is no resolution. */
  error?: Error;
  /** A command that opens no database has no approvals. */
  approvals?: readonly EntryApproval[];
  /** The configuration was loaded with these options, and is loaded with them again to preview a change to it. */
  overrides: Overrides;
  tools: OtherTools;
}

/** Only edits of texts, settings and entries need these fields. Fixes and undos do with a baseline. */
export interface EditContext extends Baseline {
  tools: OtherTools & ToolFiles;
  home: string;
  configFile: string;
  userHome: string;
  decisions: Decisions;
  providerOffers(): ProviderOffer[];
  freshAudit(): Promise<Audit>;
}

/** With more agent files than this, running the tools' rules again would hold up each save for a second or more. */
export const isTooLargeToPreview = ({ agentFiles }: Inspection) => agentFiles.length > 2000;

export function requireResolution({ resolution, error }: Baseline): Resolution {
  if (!resolution) throw error;
  return resolution;
}
