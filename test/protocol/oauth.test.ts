import { each, invalid, testCases } from '../support/resolution.ts';
import { server } from '../support/samples.ts';

const url = 'https://docs.example/mcp';
const withOAuth = (oauth) => server({ url, oauth });
const client = { clientId: 'c', clientSecret: '${SECRET}' };

testCases({
  'the settings in any spelling': {
    files: withOAuth({ client_id: 'c', client_secret: '${SECRET}', scopes: ['a', 'b'], callback_port: '8080' }),
    fields: {
      oauth: { ...client, scope: 'a b', redirectUri: 'http://localhost:8080/callback' },
      variables: ['SECRET'],
    },
  },
  "another tool's keys are named": {
    files: withOAuth({ ...client, useDiscovery: true, redirectUri: 'other-app://callback' }),
    fields: { oauth: client },
    problems: ['info unknown_field', 'warning unknown_field'],
  },
  ...each('a switch sets nothing', [false, true, {}], (oauth) => ({ files: withOAuth(oauth), status: 'effective' })),
  ...each(
    'incomplete',
    [
      { clientSecret: '${A}' },
      { clientId: 'c', grantType: 'client_credentials' },
      { clientId: 'c', privateKey: '${A}' },
    ],
    (oauth) => ({ files: withOAuth(oauth), ...invalid('missing_field') }),
  ),
  ...each('wrong', [{ clientId: 12.5 }, { grantType: 'password' }, { callbackPort: 70_000 }, 'abc'], (oauth) => ({
    files: withOAuth(oauth),
    ...invalid('invalid_value'),
  })),
});
