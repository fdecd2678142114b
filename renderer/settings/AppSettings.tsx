import { Button } from '../components/Button.tsx';
import { Section } from '../components/Layout.tsx';
import { StartAtLogin } from '../components/StartAtLogin.tsx';
import { copyDiagnostics, installCommand } from '../state/app.ts';
import { perform } from '../state/bridge.ts';

/** These settings belong to this computer and not to the configuration file, so they need no saving. */
export function AppSettings() {
  return (
    <Section title="This computer">
      <div className="card divided">
        <StartAtLogin />
        <div className="setting-row">
          <div>
            <span className="setting-name">Command line</span>
            <p className="toned" data-tone="neutral">
              Links the <code>dotdeck</code> command into <code>~/.local/bin</code>.
            </p>
          </div>
          <div className="inline setting-actions">
            <Button onClick={installCommand}>Install command</Button>
          </div>
        </div>
        <div className="setting-row">
          <div>
            <span className="setting-name">Diagnostics</span>
            <p className="toned" data-tone="neutral">
              For a bug report: versions, counts and the end of the log, with no secret.
            </p>
          </div>
          <div className="inline setting-actions">
            <Button onClick={() => perform('app.showLog', undefined)}>Show log</Button>
            <Button onClick={copyDiagnostics}>Copy diagnostics</Button>
          </div>
        </div>
      </div>
    </Section>
  );
}
