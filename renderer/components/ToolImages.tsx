import type { ToolImage } from '../../shared/servers.ts';
import './ToolImages.css';

export function ToolImages({ images = [] }: { images: ToolImage[] | undefined }) {
  if (images.length === 0) return null;
  return (
    <div className="tool-images">
      {images.map(({ mediaType, data }, index) => (
        <img key={index} src={`data:${mediaType};base64,${data}`} alt={`Result ${index + 1} of ${images.length}`} />
      ))}
    </div>
  );
}
