import { useState } from 'react';
import { request } from '../state/bridge.ts';
import { useReply } from '../state/queries.ts';
import type { SettingField } from './SettingRow.tsx';
import { SettingRow } from './SettingRow.tsx';

const FIELD: SettingField = {
  label: 'Start at login',
  help: 'Dotdeck waits in the tray and runs your tasks, with no window.',
  control: 'switch',
};

/** The system holds this setting, so a change takes effect at once. */
export function StartAtLogin() {
  const [error, setError] = useState<string>();
  const reply = useReply('app.startsAtLogin', undefined);

  async function change(on: boolean) {
    const result = await request('app.setStartsAtLogin', { on });
    setError(result.ok ? undefined : result.message);
  }

  return (
    <SettingRow
      field={FIELD}
      value={reply?.ok === true && reply.value}
      error={reply?.ok === false ? reply.message : error}
      onChange={(value) => change(value === true)}
    />
  );
}
