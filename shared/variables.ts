import * as z from 'zod';

export const variableNameSchema = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'A name has only letters, digits and underscores.');

/** The list names the variables that a workspace needs, and those saved in the app. It never holds their values. */
export const variablesSchema = z.object({
  /** Without a keychain, saved keys last only until the app quits. */
  hasKeychain: z.boolean(),
  variables: z.array(
    z.object({
      name: z.string(),
      /** The origin is null when the variable is unset. */
      origin: z.enum(['process', 'login-shell', 'saved']).nullable(),
      isSaved: z.boolean(),
      /** A variable is optional if every use of it has a default. */
      isOptional: z.boolean(),
      /** Each user is named for display, as in `MCP server github`. */
      neededBy: z.array(z.string()),
    }),
  ),
});
export type VariableList = z.infer<typeof variablesSchema>;
