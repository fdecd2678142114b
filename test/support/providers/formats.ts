// Each wire format is read into one shape and written from one. A request is `{ system, tools: [{ name, schema }],
// turns: [{ role, text, calls, images, thought, proof }] }`. A reply is `{ text, calls: [{ id, name, input }], thought,
// proof, stop }`, where `proof` is what the provider signs its reasoning with.

const events = (list) => list.map((each) => `data: ${JSON.stringify(each)}\n\n`).join('');
const partsOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const textOf = (content) =>
  partsOf(content)
    .map((part) => part.text ?? '')
    .join('');
const count = (content, type) => partsOf(content).filter((part) => part.type === type).length;

/** `delta` writes a thought in the provider's own field. */
export const chatCompletions = (delta = ({ thought }) => ({ reasoning_content: thought })) => ({
  path: /\/chat\/completions$/,
  read: ({ messages, tools = [] }) => ({
    system: textOf(messages.find(({ role }) => role === 'system')?.content),
    tools: tools.map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
    turns: messages
      .filter(({ role }) => role !== 'system')
      .map((message) => ({
        role: message.role,
        text: textOf(message.content),
        calls: (message.tool_calls ?? []).map(({ id }) => id),
        images: count(message.content, 'image_url'),
        thought:
          message.reasoning_content ??
          message.reasoning ??
          partsOf(message.content).find(({ thinking }) => thinking)?.thinking[0].text,
        proof: message.reasoning_details?.map(({ signature, data }) => signature ?? data).find(Boolean),
      })),
  }),
  write(reply, tokens) {
    const { text, calls, thought, stop = calls.length > 0 ? 'tool_calls' : 'stop' } = reply;
    const chunk = (choice, more = {}) => ({
      id: 'r',
      created: 1,
      model: 'm',
      choices: [{ index: 0, ...choice }],
      ...more,
    });
    const usage = { prompt_tokens: tokens, completion_tokens: 9, total_tokens: tokens + 9 };
    const toolCalls = calls.map(({ id, name, input }, index) => ({
      ...{ index, id, type: 'function' },
      function: { name, arguments: JSON.stringify(input) },
    }));
    return `${events([
      ...(thought ? [chunk({ delta: { role: 'assistant', ...delta(reply) } })] : []),
      ...(text ? [chunk({ delta: { content: text } })] : []),
      ...(calls.length > 0 ? [chunk({ delta: { tool_calls: toolCalls } })] : []),
      chunk({ delta: {}, finish_reason: stop }, { usage, x_groq: { usage } }),
    ])}data: [DONE]\n\n`;
  },
});

export const anthropicMessages = {
  path: /\/messages$/,
  read: ({ system, messages, tools = [] }) => ({
    system: textOf(system),
    tools: tools.map(({ name, input_schema }) => ({ name, schema: input_schema })),
    turns: messages.flatMap(({ role, content }) => {
      const results = content.filter(({ type }) => type === 'tool_result');
      const { thinking, signature } = content.find(({ type }) => type === 'thinking') ?? {};
      const calls = content.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
      return [
        ...results.map(({ content }) => ({ role: 'tool', text: textOf(content), images: count(content, 'image') })),
        ...(results.length < content.length
          ? [
              {
                role,
                text: textOf(content),
                calls,
                images: count(content, 'image'),
                thought: thinking,
                proof: signature,
              },
            ]
          : []),
      ];
    }),
  }),
  write({ text, calls, thought, proof, stop = calls.length > 0 ? 'tool_use' : 'end_turn' }, tokens) {
    const thinking = [
      { type: 'thinking', thinking: '' },
      { type: 'thinking_delta', thinking: thought },
      { type: 'signature_delta', signature: proof },
    ];
    const blocks = [
      ...(thought ? [thinking] : []),
      ...(text
        ? [
            [
              { type: 'text', text: '' },
              { type: 'text_delta', text },
            ],
          ]
        : []),
      ...calls.map(({ id, name, input }) => [
        { type: 'tool_use', id, name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]),
    ];
    return events([
      { type: 'message_start', message: { id: 'r', model: 'm', role: 'assistant', usage: { input_tokens: tokens } } },
      ...blocks.flatMap(([start, ...deltas], index) => [
        { type: 'content_block_start', index, content_block: start },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: stop }, usage: { output_tokens: 9 } },
      { type: 'message_stop' },
    ]);
  },
};

export const responses = {
  path: /\/responses$/,
  read({ input, instructions, tools = [] }) {
    const isSystem = ({ role }) => role === 'system' || role === 'developer';
    const turns = [];
    for (const item of input.filter((each) => !isSystem(each))) {
      const role = item.role ?? (item.type === 'function_call_output' ? 'tool' : 'assistant');
      const content = item.type === 'reasoning' ? [] : (item.output ?? item.content);
      // One answer is several items.
      if (role !== 'assistant' || turns.at(-1)?.role !== role) turns.push({ role, text: '', calls: [], images: 0 });
      const turn = turns.at(-1);
      turn.text += textOf(content);
      turn.images += count(content, 'input_image');
      if (item.type === 'function_call') turn.calls.push(item.call_id);
      if (item.type === 'reasoning')
        Object.assign(turn, { thought: textOf(item.summary), proof: item.encrypted_content });
    }
    const system = instructions ?? textOf(input.find(isSystem)?.content);
    return { system, tools: tools.map(({ name, parameters }) => ({ name, schema: parameters })), turns };
  },
  write({ text, calls, thought, proof, serial }, tokens) {
    const summary = [{ type: 'summary_text', text: thought }];
    const content = [{ type: 'output_text', text, annotations: [] }];
    const items = [
      ...(thought ? [{ type: 'reasoning', id: `rs_${serial}`, summary, encrypted_content: proof }] : []),
      ...(text ? [{ type: 'message', id: `msg_${serial}`, role: 'assistant', content }] : []),
      ...calls.map(({ id, name, namespace, input, code }) => ({
        ...{ id: `fc_${id}`, call_id: id, name, namespace },
        ...(code
          ? { type: 'custom_tool_call', input: code }
          : { type: 'function_call', arguments: JSON.stringify(input) }),
      })),
    ].map((item) => ({ ...item, status: 'completed' }));
    const response = { id: 'r', object: 'response', created_at: 1, model: 'm', output: [], status: 'in_progress' };
    const usage = { input_tokens: tokens, output_tokens: 9, total_tokens: tokens + 9 };
    const deltasOf = ({ type }) =>
      ({
        reasoning: [
          { type: 'response.reasoning_summary_part.added', summary_index: 0, part: { type: 'summary_text', text: '' } },
          { type: 'response.reasoning_summary_text.delta', summary_index: 0, delta: thought },
        ],
        message: [{ type: 'response.output_text.delta', content_index: 0, delta: text }],
      })[type] ?? [];
    return events([
      { type: 'response.created', response },
      ...items.flatMap((item, output_index) => [
        { type: 'response.output_item.added', output_index, item: { ...item, content: [], summary: [] } },
        ...deltasOf(item).map((delta) => ({ ...delta, output_index, item_id: item.id })),
        { type: 'response.output_item.done', output_index, item },
      ]),
      { type: 'response.completed', response: { ...response, output: items, status: 'completed', usage } },
    ]);
  },
};

export const gemini = {
  path: /:streamGenerateContent/,
  read: ({ systemInstruction, contents, tools = [] }) => ({
    system: textOf(systemInstruction?.parts),
    tools: tools
      .flatMap(({ functionDeclarations }) => functionDeclarations)
      .map(({ name, parametersJsonSchema }) => ({ name, schema: parametersJsonSchema })),
    turns: contents.flatMap(({ role, parts }) => {
      const results = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
      const images = JSON.stringify(parts).split('"inlineData"').length - 1;
      if (results.length > 0) return results.map(({ response }) => ({ role: 'tool', text: response.content, images }));
      return {
        role: role === 'model' ? 'assistant' : role,
        text: textOf(parts.filter(({ thought }) => !thought)),
        calls: parts.flatMap(({ functionCall }) => functionCall?.name ?? []),
        images,
        thought: parts.find(({ thought }) => thought)?.text,
        proof: parts.find(({ thoughtSignature }) => thoughtSignature)?.thoughtSignature,
      };
    }),
  }),
  write({ text, calls, thought, proof }, tokens) {
    const said = [
      ...(text ? [{ text }] : []),
      ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
    ];
    const parts = [...(thought ? [{ text: thought, thought: true }] : []), ...said];
    if (thought) parts.at(-1).thoughtSignature = proof;
    const usageMetadata = { promptTokenCount: tokens, candidatesTokenCount: 9 };
    return events([{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }]);
  },
};

export const ollamaChat = {
  path: /^\/api\/chat$/,
  read: ({ messages, tools = [] }) => ({
    system: messages.find(({ role }) => role === 'system')?.content ?? '',
    tools: tools.map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
    turns: messages
      .filter(({ role }) => role !== 'system')
      .map(({ role, content, tool_calls = [], images = [], thinking }) => ({
        ...{ role, text: content, images: images.length, thought: thinking },
        calls: tool_calls.map(({ id }) => id),
      })),
  }),
  write({ text, calls, thought, stop = 'stop', written = 9 }, tokens) {
    const tool_calls = calls.map(({ id, name, input }) => ({ id, function: { name, arguments: input } }));
    const line = (message, more = { done: false }) =>
      `${JSON.stringify({ model: 'm', message: { role: 'assistant', content: '', ...message }, ...more })}\n`;
    const end = { done: true, done_reason: stop, prompt_eval_count: tokens, eval_count: written };
    return line({ thinking: thought }) + line({ content: text, tool_calls }) + line({}, end);
  },
};
