// Marks are looked for in bytes, because merely turning a transcript into text takes longer than grep needs for it.

/** The bytes that transcripts hold most often come first. Any other is rare. */
const COMMON_BYTES = ' etarnisolcdp"\\umhfg.,:-/0123456789by()v\'=w;k{}x_';
/** Node looks for a text this short by its first byte, with `memchr`, which is several times faster than its other way. */
const MAX_ANCHOR_BYTES = 7;
const MIN_ANCHOR_BYTES = 4;

const rarityOf = (byte: number) => COMMON_BYTES.indexOf(String.fromCharCode(byte)) >>> 0;

/** The function gives the place of the mark's first copy that starts at `from` or later, or -1. */
export type FindMark = (bytes: Buffer, from: number) => number;

/** A short part of the mark, which starts at its rarest byte, is looked for first. */
export function markFinder(text: string): FindMark {
  const mark = Buffer.from(text);
  const rarities = [...mark.subarray(0, Math.max(1, mark.length - MIN_ANCHOR_BYTES + 1))].map(rarityOf);
  const lead = rarities.indexOf(Math.max(...rarities));
  const anchor = mark.subarray(lead, lead + MAX_ANCHOR_BYTES);
  return (bytes, from) => {
    for (let at = bytes.indexOf(anchor, from + lead); at >= 0; at = bytes.indexOf(anchor, at + 1)) {
      const start = at - lead;
      let same = 0;
      while (same < mark.length && bytes[start + same] === mark[same]) same += 1;
      if (same === mark.length) return start;
    }
    return -1;
  };
}
