import { Check } from 'lucide-react';
import { Button } from '../components/Button.tsx';
import './ConflictChoices.css';

interface ConflictChoicesProps<Choice> {
  options: readonly (readonly [choice: Choice, label: string])[];
  chosen: Choice | null | undefined;
  onChoose: (choice: Choice) => void;
}

export function ConflictChoices<Choice extends string>({ options, chosen, onChoose }: ConflictChoicesProps<Choice>) {
  return (
    <div className="conflict-choices">
      {options.map(([choice, label]) => (
        <Button
          key={choice}
          icon={chosen === choice ? Check : undefined}
          aria-pressed={chosen === choice}
          onClick={() => onChoose(choice)}
        >
          {label}
        </Button>
      ))}
    </div>
  );
}
