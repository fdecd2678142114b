import * as z from 'zod';

/** How one entry differs from another of its name. */
export const comparisonSchema = z.object({
  /** They are masked, so two that read alike may still differ. `isSame` goes by what is written. */
  texts: z.array(z.object({ name: z.string(), isSame: z.boolean(), before: z.string(), after: z.string() })),
  /** A skill's other files that differ, or that could not be compared. */
  resources: z.array(z.object({ name: z.string(), state: z.enum(['added', 'removed', 'changed', 'unread']) })),
  /** False when only the settings that Dotdeck reads were compared, and not whole files. */
  isWhole: z.boolean(),
});
export type Comparison = z.infer<typeof comparisonSchema>;
