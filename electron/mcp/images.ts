import { IMAGE_TYPES, MAX_IMAGE_CHARACTERS, type ToolImage } from '../../shared/servers.ts';

const SIGNATURES: Record<ToolImage['mediaType'], RegExp> = {
  'image/png': /^.PNG\r\n/s,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

/** The image, or why it is left out. Its bytes give its type, since a provider refuses one that is labelled wrongly. */
export function readImage(base64: string): ToolImage | string {
  const bytes = Buffer.from(base64, 'base64');
  const mediaType = IMAGE_TYPES.find((type) => SIGNATURES[type].test(bytes.toString('latin1', 0, 12)));
  if (!mediaType) return 'it is not a PNG, JPEG, GIF or WebP image';
  const data = bytes.toString('base64');
  return data.length > MAX_IMAGE_CHARACTERS ? 'it is larger than 3.75 MB' : { mediaType, data };
}
