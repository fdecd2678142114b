// This app is the least that an Electron app can be: one window of Dotdeck's size, with one line of text.
import { app, BrowserWindow } from 'electron';

app.setPath('userData', process.env.DOTDECK_HOME);
app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 800 }).loadURL('data:text/html,<p>Empty</p>'));
