// The fixtures' MCP servers answer through this file. It loads no SDK, so that they are up before the first request.
import readline from 'node:readline';

/** `results` has a function for each method that the server knows. */
export async function serve(results) {
  for await (const line of readline.createInterface(process.stdin)) {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined || !method) continue;
    const result = results[method]?.(params);
    const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  }
}
