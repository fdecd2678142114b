import { withBlock } from '../../electron/formats/exported-block.ts';
import { config, each, invalid, testCases } from '../support/resolution.ts';
import { GLOBAL, LOCAL } from '../support/samples.ts';
import { markdown } from '../support/world.ts';

const exported = (text) => withBlock(text, 'Old.');
const prompt = (text) => ({ manifest: { prompt: text } });

testCases({
  'the parts are joined in order, without front matter': {
    files: {
      ...config('[agent]', 'system = ["One.", "", { file = "two.md" }]'),
      'app/two.md': '\ufeffTwo.\r\n',
      [`${GLOBAL}/system-prompt.md`]: markdown('kind: system-prompt', 'Three.'),
      [`${GLOBAL}/agents.md`]: 'Shadowed.',
      [`${LOCAL}/agents.md`]: markdown('owner: ops', 'Four.'),
      'ws/AGENTS.md': markdown('owner: ops', 'Five.'),
    },
    ...prompt('One.\n\nTwo.\n\nThree.\n\nFour.\n\nFive.'),
  },
  'an empty part is left out, and still shadows': {
    files: {
      [`${GLOBAL}/system-prompt.md`]: 'Shadowed.',
      [`${LOCAL}/system-prompt.md`]: '\n',
      [`${LOCAL}/agents.md`]: 'Rules.',
    },
    ...prompt('Rules.'),
  },
  'a disabled prompt switches the global one off': {
    files: { [`${GLOBAL}/agents.md`]: 'Global.', [`${LOCAL}/agents.md`]: markdown('enabled: false', 'Local.') },
    ...prompt(''),
  },
  'a broken prompt leaves the global one': {
    files: { [`${GLOBAL}/agents.md`]: 'Global.', [`${LOCAL}/agents.md`]: '---\na: b' },
    ...invalid('parse_error'),
    ...prompt('Global.'),
  },
  'it is no template': {
    files: { [`${LOCAL}/agents.md`]: '${HOME} {{cwd}} $& {% if %}' },
    ...prompt('${HOME} {{cwd}} $& {% if %}'),
  },
  'AGENTS.md comes before CLAUDE.md': {
    files: { 'ws/AGENTS.md': 'A.', 'ws/CLAUDE.md': 'C.' },
    entries: ['effective workspace repo-instructions repo-instructions'],
    ...prompt('A.'),
  },
  ...each("the repository's rules", ['CLAUDE.md', 'agents.md', 'Claude.md'], (name) => ({
    files: { [`ws/${name}`]: 'Rules.' },
    ...prompt('Rules.'),
  })),
  'they load with the protocol off': {
    files: { 'app/config.toml': '', 'ws/AGENTS.md': 'A.', [`${LOCAL}/agents.md`]: 'Off.' },
    ...prompt('A.'),
    problems: ['warning protocol_off'],
  },
  'they can be switched off': {
    files: { ...config('[agent]', 'repo_instructions = false'), 'ws/AGENTS.md': 'A.' },
    ...prompt(''),
  },
  'they may be a link inside the workspace': {
    files: { 'ws/docs/rules.md': 'A.', 'ws/AGENTS.md': { link: 'docs/rules.md' } },
    ...prompt('A.'),
  },
  'they are confined to the workspace': {
    files: { 'home/diary.md': 'PRIVATE', 'ws/AGENTS.md': { link: '/home/diary.md' } },
    ...invalid('path_escape'),
    hides: ['PRIVATE'],
  },
  'they are not added twice': {
    files: { [`${LOCAL}/agents.md`]: 'Once.', 'ws/AGENTS.md': { link: '.agents/agents.md' } },
    ...prompt('Once.'),
  },
  'nor when they were exported': {
    files: { [`${LOCAL}/agents.md`]: 'New.', 'ws/AGENTS.md': exported('Mine.').replaceAll('\n', '\r\n') },
    ...prompt('New.\n\nMine.'),
  },
  'nor when they were imported': {
    files: { [`${LOCAL}/agents.md`]: 'First.\n\nOnce.', 'ws/CLAUDE.md': 'Once.\n' },
    ...prompt('First.\n\nOnce.'),
  },
  'an export stays when its origin is not there': {
    files: { 'ws/AGENTS.md': exported('') },
    ...prompt(exported('').trim()),
  },
  'nor when they are a system file': {
    files: { ...config('[agent]', 'system = [{ file = "../ws/AGENTS.md" }]'), 'ws/AGENTS.md': 'Once.' },
    ...prompt('Once.'),
  },
  'they do not lead into a root that is off': {
    files: {
      ...config('workspace_enabled = false'),
      [`${LOCAL}/agents.md`]: 'Once.',
      'ws/AGENTS.md': { link: '.agents/agents.md' },
    },
    ...prompt(''),
  },
});
