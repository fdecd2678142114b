import { type IpcMainInvokeEvent, ipcMain } from 'electron';
import * as z from 'zod';
import { ANSWERED_IN_JSON, DROP_CHANNEL, eventChannel, REQUEST_CHANNEL } from '../../shared/channels.ts';
import { DotdeckError, messageOf, traceOf } from '../../shared/errors.ts';
import type { Send } from '../../shared/ipc.ts';
import { type EventName, type Payload, REQUESTS, type Reply, type RequestName } from '../../shared/ipc.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Context, Handlers } from './handlers/context.ts';
import { PAGE_URL } from './serve-page.ts';
import { currentWindow, pageLoaded } from './window.ts';

/**
 * These requests show a file as the user wrote it, with any literal key. Everything else is redacted on its way out.
 */
const SHOWS_FILES: readonly string[] = [
  'source.read',
  'trust.show',
  'edit.open',
  'edit.plan',
  'settings.plan',
  'sync.plan',
] satisfies RequestName[];

function isOwnPage({ sender, senderFrame }: IpcMainInvokeEvent): boolean {
  return (
    sender === currentWindow()?.webContents && senderFrame === sender.mainFrame && senderFrame.url.startsWith(PAGE_URL)
  );
}

/** An event waits for a page that is still loading, and is dropped when there is no window. */
export function createSender(redactor: Redactor): Send {
  return <Name extends EventName>(name: Name, payload: Payload<Name>) =>
    void pageLoaded().then(() => currentWindow()?.webContents.send(eventChannel(name), redactor.value(payload)));
}

export function serveRequests({ host, log }: Context, handlers: Handlers, onDrop: (path: string) => void): void {
  const { redactor } = host.services.environment;

  async function reply(event: IpcMainInvokeEvent, work: () => unknown): Promise<Reply<unknown>> {
    try {
      if (!isOwnPage(event)) throw new DotdeckError('refused', "Only Dotdeck's own page may make requests.");
      return { ok: true, value: await work() };
    } catch (error) {
      if (error instanceof z.ZodError) return { ok: false, code: 'bad_request', message: z.prettifyError(error) };
      if (!(error instanceof DotdeckError)) log.write('error', traceOf(error));
      return {
        ok: false,
        code: error instanceof DotdeckError ? error.code : 'internal',
        message: redactor.text(messageOf(error)),
      };
    }
  }

  const nameSchema = z.enum(Object.keys(REQUESTS) as RequestName[]);
  ipcMain.handle(REQUEST_CHANNEL, (event, unchecked: unknown, input: unknown) =>
    reply(event, async () => {
      const name = nameSchema.parse(unchecked);
      // The contract pairs each name with its input; the compiler cannot follow that through a union.
      const handler = handlers[name] as (input: unknown) => unknown;
      const output = await handler(REQUESTS[name].input.parse(input));
      const shown = SHOWS_FILES.includes(name) ? output : redactor.value(output);
      return ANSWERED_IN_JSON.includes(name) ? JSON.stringify(shown) : shown;
    }),
  );
  ipcMain.handle(DROP_CHANNEL, (event, path: unknown) => reply(event, () => onDrop(z.string().parse(path))));
}
