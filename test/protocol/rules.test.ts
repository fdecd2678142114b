import { config, each, testCases } from '../support/resolution.ts';

const ruleFile = (front, name = 'api.md') => ({ [`ws/.agents/rules/${name}`]: `---\n${front}\n---\nUse zod.\n` });
const warned = (status, code) => ({ status, problems: [`warning ${code}`] });

testCases({
  'a rule without front matter is always on, and joins the prompt after the instructions': {
    files: {
      'ws/.agents/rules/a.md': 'Rule A',
      'home/.agents/rules/z.md': 'Rule Z',
      'ws/.agents/agents.md': 'Work',
      'ws/AGENTS.md': 'Repo',
    },
    manifest: { prompt: 'Work\n\nRepo\n\nRule Z\n\nRule A' },
  },
  'a text that the prompt has already does not join it again': {
    files: {
      'ws/.agents/rules/a.md': 'Same',
      'ws/.agents/rules/b.md': 'Same',
      'ws/.agents/rules/c.md': 'Two',
      'ws/AGENTS.md': 'One\n\nTwo',
    },
    manifest: { prompt: 'One\n\nTwo\n\nSame' },
  },
  ...each(
    'globs are read',
    [
      'trigger: glob\nglobs: "**/*.ts,docs/{a,b}/**"',
      'globs: **/*.ts,docs/{a,b}/**\nalwaysApply: false',
      'globs: **/*.ts, docs/{a,b}/** # why',
      'globs: [**/*.ts, "docs/{a,b}/**"]',
      'globs: "**/*.ts", "docs/{a,b}/**"',
      'globs: [\n  "**/*.ts",\n  "docs/{a,b}/**"\n  ]',
      'paths:\n  - **/*.ts\n  - docs/{a,b}/**',
      'paths:\n- "**/*.ts"\n- docs/{a,b}/**\nglobs: **/*.ts,docs/{a,b}/**',
      "applyTo: '**/*.ts, docs/{a,b}/**'",
    ],
    (front) => ({
      files: ruleFile(front),
      fields: { trigger: 'glob', globs: ['**/*.ts', 'docs/{a,b}/**'] },
      manifest: { prompt: '' },
    }),
  ),
  ...each('a glob that YAML would misread', ['{src,lib}/{a,{b,c}}/**', '[id]/**', '*.ts'], (glob) => ({
    files: ruleFile(`globs: ${glob}`),
    fields: { globs: [glob] },
  })),
  ...each(
    'the trigger follows from the keys',
    [
      ['api.md', 'description: API', 'always_on'],
      ['api.md', 'applyTo: "**"', 'always_on'],
      ['api.md', 'globs: **/*\nalwaysApply: true', 'always_on'],
      ['api.md', 'trigger: Always-On', 'always_on'],
      ['api.md', 'trigger: manual', 'manual'],
      ['api.md', 'description: API\nalwaysApply: false', 'model_decision'],
      ['api.mdc', 'description: API', 'model_decision'],
      ['api.mdc', 'description:\nglobs:', 'manual'],
      ['api.mdc', 'enabled: true', 'always_on'],
    ],
    ([name, front, trigger]) => ({
      files: ruleFile(front, name),
      entries: ['effective workspace rule api'],
      fields: { trigger, globs: [] },
    }),
  ),
  ...each(
    'a contradiction',
    ['trigger: manual\nalwaysApply: true', 'alwaysApply: true\nglobs: a/**', 'globs: a/**\npaths: b/**'],
    (front) => ({
      files: ruleFile(front),
      ...warned('effective', 'conflicting_fields'),
    }),
  ),
  ...each('a glob that cannot work', ['/src/**', '../a/**', 'src\\api\\**', 'src/{a,b', 'src/'], (glob) => ({
    files: ruleFile(`description: x\nglobs: ${glob}`),
    ...warned('effective', 'invalid_value'),
    at: 'api.md:3',
  })),
  'a slip in the key of the globs is pointed out': {
    files: ruleFile('glob: src/**'),
    ...warned('effective', 'unknown_field'),
    says: ['"globs"'],
  },
  'an unknown trigger does not make a rule always on': {
    files: ruleFile('trigger: manul'),
    ...warned('invalid', 'invalid_value'),
    says: ['"manual"?'],
  },
  'the trigger glob needs globs': { files: ruleFile('trigger: glob'), ...warned('invalid', 'missing_field') },
  'subfolders are read, and their scripts and READMEs are not': {
    files: {
      ...ruleFile('name: x', 'backend/api.md'),
      'ws/.agents/rules/backend/run.sh': '',
      'ws/.agents/rules/README.md': 'Index',
    },
    entries: ['effective workspace rule backend-api'],
  },
  "the folder beside a .mdc rule holds that rule's references": {
    files: {
      ...ruleFile('description: UI', 'ui.mdc'),
      ...ruleFile('description: Forms', 'ui/forms.mdc'),
      'ws/.agents/rules/ui/references/react.md': 'Long',
    },
    entries: ['effective workspace rule ui', 'effective workspace rule ui-forms'],
    problems: ['info nothing_loaded'],
  },
  'two files with one ID are both invalid': {
    files: { ...ruleFile('name: x', 'backend/api.md'), ...ruleFile('name: y', 'backend-api.mdc') },
    ...warned('invalid', 'duplicate_id'),
  },
  'a workspace switches a global rule off': {
    files: { 'home/.agents/rules/api.md': 'Mine', ...ruleFile('enabled: false') },
    entries: ['shadowed global rule api', 'disabled workspace rule api'],
    manifest: { prompt: '' },
  },
  ...Object.fromEntries(
    [
      ['broken front matter', '---\nglobs: [a\n', 'parse_error'],
      ['binary', 'a\0b', 'io_error'],
      ['too large', 'a'.repeat(3_000_000), 'limit_exceeded'],
    ].map(([name, text, code]) => [
      `a rule that is ${name} is listed as invalid, with a warning`,
      { files: { ...config('strictness = "strict"'), 'ws/.agents/rules/api.md': text }, ...warned('invalid', code) },
    ]),
  ),
  'a plain file called rules is a warning': {
    files: { 'ws/.agents/rules': 'Be kind' },
    entries: [],
    problems: ['warning io_error'],
  },
  'files of another type get one warning': {
    files: { 'ws/.agents/rules/a.txt': 'x', 'ws/.agents/rules/b.yaml': 'x' },
    problems: ['warning unknown_artifact'],
    says: ['and 1 more'],
  },
  "sync's own files are known": {
    files: {
      'ws/.agents/dotdeck.toml': '',
      'ws/.agents/dotdeck.lock': '',
      'ws/.agents/.gitattributes': '',
      'home/.agents/.skill-lock.json': '',
    },
    entries: [],
  },
});
