// This schema has a file of its own, so that a command which reads it builds no others.
import * as z from 'zod';

/** This is what a source had for a skill when the user last asked. */
export const updateCheckSchema = z.object({
  /** A skill that has `moved` is in another folder of its source. One that is `deleted` is nowhere in it. */
  state: z.enum(['current', 'outdated', 'moved', 'deleted', 'failed']),
  commit: z.string().nullable(),
  /** The sentence says where the skill went, or why the source could not be read. */
  reason: z.string().optional(),
  checkedAt: z.number(),
});
export type UpdateCheck = z.infer<typeof updateCheckSchema>;
