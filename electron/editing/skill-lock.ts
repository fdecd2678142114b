// A lock of installed skills is read from, and written into, a plan here.
import { DotdeckError } from '../../shared/errors.ts';
import {
  isStrictJson,
  type LockedSkill,
  type LockPlace,
  type Pin,
  parseSkillsLock,
  withPins,
} from '../tools/skills-lock.ts';
import { PlanBuilder } from './plan/plan-builder.ts';

/** A plan's scope needs these paths for the lock. The user's own may lie anywhere, and may be a link. */
export const rootsForLock = (place: LockPlace | null) =>
  place?.layer === 'global' ? [PlanBuilder.targetOf(place.file)] : [];

export class SkillLock {
  readonly place: LockPlace;
  /** These are the skills as the lock was read. */
  readonly skills: readonly LockedSkill[];
  readonly #builder: PlanBuilder;
  readonly #saved: string | null;
  readonly #pins = new Map<string, Pin | null>();

  /** The constructor throws for a lock that cannot be read, which is therefore never written. */
  constructor(builder: PlanBuilder, place: LockPlace) {
    // A clone's link would lead a write to a file of its choice.
    if (place.layer === 'workspace' && builder.isLink(place.file))
      throw new DotdeckError('path_escape', `${place.file} is a link. Replace it with the file itself.`);
    this.place = place;
    this.#builder = builder;
    this.#saved = builder.readText(place.file);
    this.skills = parseSkillsLock(place, this.#saved);
  }

  /** Null removes the entry. Nothing enters the plan until `save`. */
  set(name: string, pin: Pin | null): void {
    this.#pins.set(name, pin);
  }

  save(): void {
    if (this.#pins.size === 0) return;
    const { file } = this.place;
    this.#builder.writeText(file, withPins(this.place, this.#saved, this.#pins));
    if (this.#saved?.trim() && !isStrictJson(this.#saved))
      this.#builder.notes.push(
        `${file} loses its byte order mark, comments and trailing commas, since the skills command cannot read them.`,
      );
  }
}
