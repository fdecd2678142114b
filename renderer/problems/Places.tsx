import type { ReactNode } from 'react';
import { ListBox } from '../components/ListBox.tsx';

const PLACE_HEIGHT = 26;
/** Half a row shows that the list goes on. */
const PLACES_IN_SIGHT = 5.5;

interface PlacesProps<Place> {
  places: readonly Place[];
  activeIndex: number;
  onActivate: (place: Place) => void;
  children: (place: Place) => ReactNode;
}

/** A problem that has several places lists them above the source of the chosen one. */
export function Places<Place>({ places, ...list }: PlacesProps<Place>) {
  if (places.length < 2) return null;
  return (
    <div className="problem-places" style={{ height: Math.min(places.length, PLACES_IN_SIGHT) * PLACE_HEIGHT }}>
      <ListBox label="Places" rows={places} rowHeight={PLACE_HEIGHT} rowClass="inline" {...list} />
    </div>
  );
}
