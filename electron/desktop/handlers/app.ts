import { installCommand } from '../install-command.ts';
import { diagnosticsReport } from '../support/diagnostics-report.ts';
import { appStateOf, type Context, type HandlersOf } from './context.ts';

export function appHandlers(context: Context): HandlersOf<'app'> {
  const { host, shell, loginItem, log, missed, userHome } = context;
  return {
    'app.state': () => appStateOf(context),
    'app.openLink': ({ url }) => shell.openLink(url),
    'app.startsAtLogin': () => loginItem.isOn(),
    'app.setStartsAtLogin': ({ on }) => loginItem.set(on),
    'app.missedNotices': () => missed.list(),
    'app.openMissed': ({ subject }) => missed.open(subject),
    'app.clearMissed'({ subjects }) {
      for (const subject of subjects) missed.remove(subject);
    },
    'app.copyText': ({ text }) => shell.copyText(text),
    'app.copyDiagnostics': async () => shell.copyText(await diagnosticsReport(context)),
    'app.showLog': () => shell.reveal(log.file),
    async 'app.installCommand'() {
      const { environment } = host.services;
      await environment.ready;
      return installCommand(userHome, environment.get('PATH') ?? '');
    },
  };
}
