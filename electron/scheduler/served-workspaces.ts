import type { Workspace } from '../workspaces/workspace.ts';
import { type LayerTasks, sight } from './sighting.ts';

/** A workspace that the scheduler serves or, with a null path, the global layer. */
export interface ServedWorkspace {
  path: string | null;
  workspace: Workspace;
  sighting: LayerTasks;
}

export interface PlaceProvider {
  open(path: string | null): Workspace;
  release(workspace: Workspace): Promise<void>;
}

/** `isReread` is false when only a decision has changed, so the files may have moved on since they were read. */
type OnSighting = (place: ServedWorkspace, isReread: boolean) => void;

/** Keeps the served workspaces open, each with what was last seen in it. */
export class ServedWorkspaces {
  readonly #provider: PlaceProvider;
  readonly #onSighting: OnSighting;
  readonly #places = new Map<string | null, { place: ServedWorkspace; look(): void }>();
  readonly #loading = new Set<ServedWorkspace>();

  constructor(provider: PlaceProvider, onSighting: OnSighting) {
    this.#provider = provider;
    this.#onSighting = onSighting;
  }

  /** Whether one has been opened, and not yet read. */
  get isLoading(): boolean {
    return this.#loading.size > 0;
  }

  get(path: string | null): ServedWorkspace | undefined {
    return this.#places.get(path)?.place;
  }

  all(): ServedWorkspace[] {
    return [...this.#places.values()].map(({ place }) => place);
  }

  /** Opens and closes workspaces until exactly these are served. Returns once all have been read. */
  async serve(paths: ReadonlySet<string | null>): Promise<void> {
    const dropped = [...this.#places.keys()].filter((path) => !paths.has(path));
    for (const path of paths) if (!this.#places.has(path)) this.#open(path);
    await Promise.all([
      ...dropped.map((path) => this.#close(path)),
      ...this.all().map(({ workspace }) => workspace.loaded()),
    ]);
  }

  /** Reads their files again. One that fails says so in its sighting. */
  async refresh(select: (place: ServedWorkspace) => boolean = () => true): Promise<void> {
    await Promise.allSettled(
      this.all()
        .filter(select)
        .map(({ workspace }) => workspace.refresh()),
    );
  }

  #open(path: string | null): void {
    const workspace = this.#provider.open(path);
    const place = { path, workspace, sighting: sight(path, workspace.state) };
    const look = () => {
      const before = place.sighting.activation?.resolution;
      place.sighting = sight(path, workspace.state);
      this.#onSighting(place, place.sighting.activation?.resolution !== before);
    };
    this.#places.set(path, { place, look });
    workspace.on('change', look);
    this.#loading.add(place);
    // Also for one that the window has had open for a while, and that will not report a change.
    void workspace.loaded().then(() => {
      this.#loading.delete(place);
      if (this.get(path) === place) this.#onSighting(place, true);
    });
  }

  async #close(path: string | null): Promise<void> {
    const served = this.#places.get(path);
    this.#places.delete(path);
    if (served) await this.#provider.release(served.place.workspace.off('change', served.look));
  }
}
