import * as z from 'zod';

export const knowledgeEntrySchema = z.object({
  id: z.string(),
  summary: z.string(),
  text: z.string(),
  topics: z.array(z.string()),
  importance: z.number(),
  /** A `memory` is imported from a file, which alone can change it. */
  origin: z.enum(['memory', 'user', 'agent']),
  layer: z.enum(['global', 'workspace']),
  /** Only a memory has a file. */
  path: z.string().nullable(),
});
export type KnowledgeEntry = z.infer<typeof knowledgeEntrySchema>;

export const newKnowledgeSchema = z.object({
  text: z.string().trim().min(1).max(100_000),
  summary: z.string().trim().max(500).optional(),
  topics: z.array(z.string().trim().min(1).max(100)).max(50).optional(),
  importance: z.number().min(0).max(1).optional(),
});
export type NewKnowledge = z.infer<typeof newKnowledgeSchema>;

/** A query with empty `text` lists the entries, most important first. */
export const knowledgeQuerySchema = z.object({
  text: z.string(),
  topic: z.string().optional(),
  limit: z.int().min(1).max(1000),
  offset: z.int().min(0).optional(),
});
export type KnowledgeQuery = z.infer<typeof knowledgeQuerySchema>;
