import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { DROP_CHANNEL, eventChannel, REQUEST_CHANNEL } from '../../shared/channels.ts';
import type { Bridge } from '../../shared/ipc.ts';

const bridge: Bridge = {
  request: (name, input) => ipcRenderer.invoke(REQUEST_CHANNEL, name, input),
  subscribe(name, listener) {
    const forward = (_event: unknown, payload: Parameters<typeof listener>[0]) => listener(payload);
    ipcRenderer.on(eventChannel(name), forward);
    return () => void ipcRenderer.off(eventChannel(name), forward);
  },
  openDropped: (file) => ipcRenderer.invoke(DROP_CHANNEL, webUtils.getPathForFile(file)),
};

contextBridge.exposeInMainWorld('dotdeck', bridge);
