import { startApp } from './start.ts';

startApp();
