import {
  BookOpen,
  Bot,
  Brain,
  CalendarClock,
  Cpu,
  FileText,
  type LucideIcon,
  MessageSquareText,
  Plug,
  Sparkles,
} from 'lucide-react';
import type { Kind } from '../../shared/kinds.ts';

export const KIND_ICONS: Record<Kind, LucideIcon> = {
  'system-prompt': MessageSquareText,
  instructions: FileText,
  'repo-instructions': BookOpen,
  skill: Sparkles,
  'mcp-server': Plug,
  'model-preset': Cpu,
  agent: Bot,
  task: CalendarClock,
  memory: Brain,
};
