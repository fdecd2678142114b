import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { request, succeeded } from '../state/bridge.ts';
import { Button } from './Button.tsx';

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <Button
      variant="quiet"
      icon={copied ? Check : Copy}
      aria-label={copied ? 'Copied' : label}
      onClick={async () => setCopied(succeeded(await request('app.copyText', { text })))}
      onBlur={() => setCopied(false)}
      onPointerLeave={() => setCopied(false)}
    />
  );
}
