import * as z from 'zod';

/** An MCP server that may run: it is in effect, and approved if it needs to be. */
export const serverStatusSchema = z.object({
  id: z.string(),
  /** The key of the entry that it runs from. */
  key: z.string(),
  state: z.enum(['stopped', 'starting', 'running', 'restarting', 'failed', 'needs-sign-in', 'missing-environment']),
  /** Why it is in that state, and what to do. */
  message: z.string().nullable(),
  /** Its own name and version, once it has connected. */
  identity: z.string().nullable(),
  isSignedIn: z.boolean(),
  /** Goes up whenever its detail changes. */
  revision: z.number(),
});
export type ServerStatus = z.infer<typeof serverStatusSchema>;

export const serverToolSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** A JSON Schema. */
  inputSchema: z.record(z.string(), z.unknown()),
});
export type ServerTool = z.infer<typeof serverToolSchema>;

/** The tool that Dotdeck adds to a server that has resources, unless it has one of that name. */
export const READ_RESOURCE = 'read_resource';

/** Something odd in a server's lists. */
const serverWarningSchema = z.object({
  message: z.string(),
  /** The name of the tool that it is about. */
  tool: z.string().optional(),
  /** A tool is left out for a fault of the server's, which a chat is told of too. */
  isBrokenTool: z.boolean().optional(),
});
export type ServerWarning = z.infer<typeof serverWarningSchema>;

/** The lists are those of its latest connection; empty before the first. */
export const serverDetailSchema = z.object({
  /** The end of its stderr. */
  stderr: z.string(),
  /** What it tells a model about the use of its tools. */
  instructions: z.string(),
  tools: z.array(serverToolSchema),
  resources: z.array(z.object({ uri: z.string(), name: z.string(), description: z.string() })),
  prompts: z.array(z.object({ name: z.string(), description: z.string(), arguments: z.array(z.string()) })),
  /** Whether `READ_RESOURCE` is added to its tools. */
  readsResources: z.boolean(),
  warnings: z.array(serverWarningSchema),
});
export type ServerDetail = z.infer<typeof serverDetailSchema>;

/** The types that every provider that takes images accepts. */
export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
/** Of base64. Anthropic takes no more, and the other providers take at least as much. */
export const MAX_IMAGE_CHARACTERS = 5_000_000;
export const MAX_IMAGES = 8;

const toolImageSchema = z.object({
  mediaType: z.enum(IMAGE_TYPES),
  /** Base64. */
  data: z.string().max(MAX_IMAGE_CHARACTERS),
});
export type ToolImage = z.infer<typeof toolImageSchema>;
export const toolImagesSchema = z.array(toolImageSchema).max(MAX_IMAGES);

export const toolResultSchema = z.object({
  isError: z.boolean(),
  /** Its content as text, capped; it says where it was cut, and names content that is not text. */
  text: z.string(),
  images: toolImagesSchema.optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

const elicitationBase = z.object({ id: z.string(), server: z.string(), message: z.string() });

/** What a server asks of the user during a call. Its texts are the server's, so show them as text. */
export const elicitationSchema = z.discriminatedUnion('mode', [
  /** `schema` is a JSON Schema with a property for each field. */
  elicitationBase.extend({ mode: z.literal('form'), schema: z.record(z.string(), z.unknown()) }),
  elicitationBase.extend({
    mode: z.literal('url'),
    url: z.url({ protocol: /^https?$/ }),
    /** The call was refused until the user has finished on that page. Accepting sends it again. */
    isRequired: z.boolean(),
  }),
]);
export type Elicitation = z.infer<typeof elicitationSchema>;

export const elicitationAnswerSchema = z.object({
  action: z.enum(['accept', 'decline', 'cancel']),
  /** For an accepted form. A field that is left out gets its default. */
  content: z.record(z.string(), z.unknown()).optional(),
});
export type ElicitationAnswer = z.infer<typeof elicitationAnswerSchema>;

/** Puts a request to whoever is there. `signal` aborts when the answer is no longer wanted. */
export type Elicit = (request: Elicitation, signal: AbortSignal) => Promise<ElicitationAnswer>;

export const describeWish = ({ server, mode }: Elicitation) =>
  `The MCP server “${server}” ${mode === 'url' ? 'asks you to open a page' : 'asks for input'}`;

export function describeDeclined(request: Elicitation): string {
  const wish = request.mode === 'url' ? `for a visit to ${request.url}` : 'for input';
  return `The MCP server "${request.server}" asked ${wish}. Nobody was there to answer, so it was declined. It said: ${request.message}`;
}
