const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?!.*`)|~{3,})(.*)/;
/** An indented line or a list item may belong to what stands above it; so may digits that are still arriving. */
const MAY_CONTINUE = /^(?:\s|[-*+](?:\s|$)|\d+(?:[.)]|$))/;
const DEFINITION = /^ {0,3}\[[^\]\n]+\]:/;

/**
 * The text is cut where the pieces render as the whole would. While a text grows only its last piece changes, so the
 * others need no parsing again.
 */
export function splitBlocks(text: string): string[] {
  const blocks: string[] = [];
  let block = '';
  let openFence = '';
  let afterBlank = false;
  for (const line of text.split(/(?<=\n)/)) {
    // A link's or footnote's definition reaches across the whole text.
    if (!openFence && DEFINITION.test(line)) return [text];
    if (afterBlank && !MAY_CONTINUE.test(line)) {
      blocks.push(block);
      block = '';
    }
    block += line;
    const [, fence, rest] = FENCE.exec(line) ?? [];
    if (fence && !openFence) openFence = fence;
    else if (fence?.startsWith(openFence) && !rest?.trim()) openFence = '';
    afterBlank = !openFence && line.trim() === '';
  }
  return [...blocks, block];
}
