export { secretsIn } from './known-secrets.ts';
