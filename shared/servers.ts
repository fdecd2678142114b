import * as z from 'zod';

/** An MCP server has a status if it may run: it is in effect, and approved if it needs to be. */
export const serverStatusSchema = z.object({
  id: z.string(),
  /** The server runs from the entry with this key. */
  key: z.string(),
  state: z.enum(['stopped', 'starting', 'running', 'restarting', 'failed', 'needs-sign-in', 'missing-environment']),
  /** The message says why the server is in that state, and what to do. */
  message: z.string().nullable(),
  /** The server gives its own name and version once it has connected. */
  identity: z.string().nullable(),
  isSignedIn: z.boolean(),
});
export type ServerStatus = z.infer<typeof serverStatusSchema>;

const serverToolSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** The input is described by a JSON Schema. */
  inputSchema: z.record(z.string(), z.unknown()),
});
export type ServerTool = z.infer<typeof serverToolSchema>;

/** Dotdeck adds this tool to a server that has resources, unless it has one of that name. */
export const READ_RESOURCE = 'read_resource';

/** A warning tells of something odd in a server's lists. */
const serverWarningSchema = z.object({
  message: z.string(),
  /** The warning is about the tool with this name. */
  tool: z.string().optional(),
  /** A tool is left out for a fault of the server's, which a chat is told of too. */
  isBrokenTool: z.boolean().optional(),
});
export type ServerWarning = z.infer<typeof serverWarningSchema>;

/** The lists are those of the server's latest connection, and are empty before the first. */
export const serverDetailSchema = z.object({
  /** Only the end of the server's stderr is kept. */
  stderr: z.string(),
  /** The server tells a model here how to use its tools. */
  instructions: z.string(),
  tools: z.array(serverToolSchema),
  resources: z.array(z.object({ uri: z.string(), name: z.string(), description: z.string() })),
  prompts: z.array(z.object({ name: z.string(), description: z.string(), arguments: z.array(z.string()) })),
  /** `READ_RESOURCE` is added to the server's tools if this is true. */
  readsResources: z.boolean(),
  warnings: z.array(serverWarningSchema),
});
export type ServerDetail = z.infer<typeof serverDetailSchema>;

/** Every provider that takes images accepts these types. */
export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
/** The limit counts base64. Anthropic takes no more, and the other providers take at least as much. */
export const MAX_IMAGE_CHARACTERS = 5_000_000;
export const MAX_IMAGES = 8;

const toolImageSchema = z.object({
  mediaType: z.enum(IMAGE_TYPES),
  /** The data is in base64. */
  data: z.string().max(MAX_IMAGE_CHARACTERS),
});
export type ToolImage = z.infer<typeof toolImageSchema>;
export const toolImagesSchema = z.array(toolImageSchema).max(MAX_IMAGES);

export const toolResultSchema = z.object({
  isError: z.boolean(),
  /** The text has a limit, and says where it was cut. It names any content that is not text. */
  text: z.string(),
  images: toolImagesSchema.optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

const elicitationBase = z.object({ id: z.string(), server: z.string(), message: z.string() });

/** A server asks this of the user during a call. The texts are the server's, so they must be shown as plain text. */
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
  /** Only an accepted form has content. A field that is left out gets its default. */
  content: z.record(z.string(), z.unknown()).optional(),
});
export type ElicitationAnswer = z.infer<typeof elicitationAnswerSchema>;

/** The function puts a request to whoever is there. `signal` aborts when the answer is no longer wanted. */
export type Elicit = (request: Elicitation, signal: AbortSignal) => Promise<ElicitationAnswer>;

export const describeWish = ({ server, mode }: Elicitation) =>
  `The MCP server “${server}” ${mode === 'url' ? 'asks you to open a page' : 'asks for input'}`;

export function describeDeclined(request: Elicitation): string {
  const wish = request.mode === 'url' ? `for a visit to ${request.url}` : 'for input';
  return `The MCP server "${request.server}" asked ${wish}. Nobody was there to answer, so it was declined. It said: ${request.message}`;
}
