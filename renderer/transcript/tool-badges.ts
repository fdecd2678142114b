import {
  Ban,
  Bot,
  Brain,
  Check,
  CircleHelp,
  CircleStop,
  CircleX,
  Clock,
  FilePen,
  FilePlus,
  FileText,
  FolderTree,
  LoaderCircle,
  type LucideIcon,
  Plug,
  Search,
  Sparkles,
  SquareTerminal,
} from 'lucide-react';
import type { ItemOf } from '../../shared/chat.ts';
import type { Badge } from '../components/badges.ts';

/** Each tool's `action` follows the words "wants to". */
const BUILT_IN = new Map<string, { icon: LucideIcon; action: string }>([
  ['read_file', { icon: FileText, action: 'read a file' }],
  ['list_files', { icon: FolderTree, action: 'list files' }],
  ['search_files', { icon: Search, action: 'search files' }],
  ['write_file', { icon: FilePlus, action: 'write a file' }],
  ['edit_file', { icon: FilePen, action: 'edit a file' }],
  ['shell', { icon: SquareTerminal, action: 'run a command' }],
  ['skill', { icon: Sparkles, action: 'load a skill' }],
  ['knowledge_query', { icon: Brain, action: 'search its knowledge' }],
  ['knowledge_ingest', { icon: Brain, action: 'remember something' }],
  ['delegate', { icon: Bot, action: 'delegate' }],
]);

export const describeTool = (tool: string) => BUILT_IN.get(tool) ?? { icon: Plug, action: `use ${tool}` };

export const STATE_BADGES: Record<ItemOf<'tool'>['state'], Badge> = {
  waiting: { label: 'Queued', icon: Clock, tone: 'neutral' },
  asking: { label: 'Needs you', icon: CircleHelp, tone: 'warning' },
  running: { label: 'Running', icon: LoaderCircle, tone: 'info' },
  done: { label: 'Done', icon: Check, tone: 'neutral' },
  failed: { label: 'Failed', icon: CircleX, tone: 'error' },
  denied: { label: 'Denied', icon: Ban, tone: 'warning' },
  postponed: { label: 'Rules first', icon: Clock, tone: 'neutral' },
  interrupted: { label: 'Interrupted', icon: CircleStop, tone: 'warning' },
};
