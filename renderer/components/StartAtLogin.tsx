import { useState } from 'react';
import { bridge } from '../state/bridge.ts';
import { useRequest } from '../state/request.ts';
import type { SettingField } from './SettingRow.tsx';
import { SettingRow } from './SettingRow.tsx';

const FIELD: SettingField = {
  label: 'Start at login',
  help: 'Dotdeck waits in the tray and runs your tasks, with no window.',
  control: 'switch',
};

/** The system holds this setting, so a change takes effect at once. */
export function StartAtLogin() {
  const [attempt, setAttempt] = useState<{ fault?: string }>({});
  const reply = useRequest('app.startsAtLogin', undefined, attempt);

  async function change(on: boolean) {
    const result = await bridge.request('app.setStartsAtLogin', { on });
    setAttempt(result.ok ? {} : { fault: result.message });
  }

  return (
    <SettingRow
      field={FIELD}
      value={reply?.ok === true && reply.value}
      fault={reply?.ok === false ? reply.message : attempt.fault}
      onChange={(value) => change(value === true)}
    />
  );
}
