// The build puts the finished text in this file's place, since making it takes longer than most commands do.
import tokens from 'gpt-tokenizer/bpeRanks/o200k_base';

function pack(): string {
  const table = Buffer.alloc(tokens.length * 16);
  let end = 0;
  for (const token of tokens) {
    const bytes = Buffer.from(token);
    table[end] = bytes.length;
    end += 1 + bytes.copy(table, end + 1);
  }
  return table.toString('base64', 0, end);
}

/** The tokens of o200k_base come in the order of their ranks, each as its length and its bytes, all in base64. */
export const TOKEN_TABLE = pack();
