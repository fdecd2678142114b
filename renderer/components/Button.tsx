import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import './Button.css';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'plain' | 'quiet';
  icon?: LucideIcon;
}

export function Button({ variant = 'plain', icon: Icon, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className="button" data-variant={variant} title={rest['aria-label']} {...rest}>
      {Icon && <Icon />}
      {children && <span className="truncate">{children}</span>}
    </button>
  );
}

/**
 * The button records that the user agrees, so Enter does not press it. Nor does the second half of a double click,
 * which was meant for whatever was here before.
 */
export function ConsentButton({ onClick, ...rest }: ButtonProps) {
  return (
    <Button
      {...rest}
      onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      onClick={(event) => event.detail < 2 && onClick?.(event)}
    />
  );
}
