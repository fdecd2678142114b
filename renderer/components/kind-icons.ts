import {
  BookOpen,
  Bot,
  Brain,
  CalendarClock,
  Cpu,
  FileText,
  ListChecks,
  type LucideIcon,
  MessageSquareText,
  Plug,
  Puzzle,
  Settings2,
  Sparkles,
  SquareSlash,
  Webhook,
} from 'lucide-react';
import type { Kind } from '../../shared/kinds.ts';
import type { LoadedKind } from '../../shared/loading.ts';

export const KIND_ICONS: Record<Kind | LoadedKind, LucideIcon> = {
  'system-prompt': MessageSquareText,
  instructions: FileText,
  'repo-instructions': BookOpen,
  skill: Sparkles,
  'mcp-server': Plug,
  'model-preset': Cpu,
  agent: Bot,
  task: CalendarClock,
  memory: Brain,
  rule: ListChecks,
  command: SquareSlash,
  hook: Webhook,
  plugin: Puzzle,
  settings: Settings2,
};
