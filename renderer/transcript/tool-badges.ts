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

/** Each with the words that follow "wants to". */
const BUILT_IN = new Map<string, { icon: LucideIcon; wish: string }>([
  ['read_file', { icon: FileText, wish: 'read a file' }],
  ['list_files', { icon: FolderTree, wish: 'list files' }],
  ['search_files', { icon: Search, wish: 'search files' }],
  ['write_file', { icon: FilePlus, wish: 'write a file' }],
  ['edit_file', { icon: FilePen, wish: 'edit a file' }],
  ['shell', { icon: SquareTerminal, wish: 'run a command' }],
  ['skill', { icon: Sparkles, wish: 'load a skill' }],
  ['knowledge_query', { icon: Brain, wish: 'search its knowledge' }],
  ['knowledge_ingest', { icon: Brain, wish: 'remember something' }],
  ['delegate', { icon: Bot, wish: 'delegate' }],
]);

export const describeTool = (tool: string) => BUILT_IN.get(tool) ?? { icon: Plug, wish: `use ${tool}` };

export const STATE_BADGES: Record<ItemOf<'tool'>['state'], { label: string; icon: LucideIcon; tone: string }> = {
  waiting: { label: 'Queued', icon: Clock, tone: 'neutral' },
  asking: { label: 'Needs you', icon: CircleHelp, tone: 'warning' },
  running: { label: 'Running', icon: LoaderCircle, tone: 'info' },
  done: { label: 'Done', icon: Check, tone: 'neutral' },
  failed: { label: 'Failed', icon: CircleX, tone: 'error' },
  denied: { label: 'Denied', icon: Ban, tone: 'warning' },
  interrupted: { label: 'Interrupted', icon: CircleStop, tone: 'warning' },
};
