import * as z from 'zod';

/** A comparison tells how one entry differs from another of its name. */
export const comparisonSchema = z.object({
  /** The texts are masked, so two that read alike may still differ. `isSame` goes by what is written. */
  texts: z.array(z.object({ name: z.string(), isSame: z.boolean(), before: z.string(), after: z.string() })),
  /** A skill's other files are listed when they differ, or could not be compared. */
  resources: z.array(z.object({ name: z.string(), state: z.enum(['added', 'removed', 'changed', 'unread']) })),
  /** A comparison is not whole when it covers only the settings that Dotdeck reads, and not the files. */
  isWhole: z.boolean(),
});
export type Comparison = z.infer<typeof comparisonSchema>;
