import { expect, test } from 'vitest';
import { maskText } from '../../electron/secrets/masking.ts';

test.each(['123#pw', '123/pw', '123?pw', 'p@ss#word', 'p@ss/word', 'a:b'])('the password %s is masked', (password) => {
  expect(maskText(`run postgres://u:${password}@h:5432/db now`)).toBe('run postgres://***:***@h:5432/db now');
});

test.each([
  ['https://u:123#pw@h/a', 'https://***:***@h/a'],
  ['https://u:123?pw@h/a', 'https://***:***@h/a'],
  ['https://u:pw@h/@scope/tool', 'https://***:***@h/@scope/tool'],
  ['http://localhost:4873/@scope/tool', 'http://localhost:4873/@scope/tool'],
  ['http://localhost:80?to=a@b', 'http://localhost:80?to=***'],
  ['redis://localhost:6379/0', 'redis://localhost:6379/0'],
  ['postgres://${env:USER}:${PASSWORD}@h/db', 'postgres://${env:USER}:${PASSWORD}@h/db'],
])('%s is shown as %s', (address, shown) => {
  expect(maskText(address)).toBe(shown);
});
