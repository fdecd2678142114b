import { IMPORTANCE_LEVELS } from './entries.ts';

/** Importance shows as the bars and the name of the nearest level. */
export function Importance({ value }: { value: number }) {
  const nearest = IMPORTANCE_LEVELS.reduce((best, level) =>
    Math.abs(level.score - value) < Math.abs(best.score - value) ? level : best,
  );
  return (
    <span className="tag knowledge-importance" title={`Importance ${value}`}>
      <span className="knowledge-bars" aria-hidden>
        {IMPORTANCE_LEVELS.slice(1).map(({ score }) => (
          <span key={score} data-filled={score <= nearest.score} />
        ))}
      </span>
      {nearest.label}
      <span className="visually-hidden"> importance</span>
    </span>
  );
}
