import { DotdeckError } from '../../../shared/errors.ts';
import type { Model } from '../../../shared/manifest.ts';
import { isProviderId, providerName } from '../../../shared/providers.ts';
import { quote, Report } from '../../base/diagnostics.ts';
import { readParameters, unsupportedProviderMessage } from '../../config/model-parameters.ts';
import { type Fields, unquoteJson } from '../../formats/fields.ts';
import { type JsonMember, parseJson } from '../../formats/json.ts';
import { fold } from '../../formats/names.ts';
import { isMap } from '../../formats/values.ts';
import { couldBeHttpUrl } from '../../formats/variables.ts';
import { maskParameters, maskText, maskValue } from '../../secrets/masking.ts';
import { jsonFile } from '../discovery/reader-helpers.ts';
import { checkModelSettings, isDotAgentsPreset, providerOf, readAgentModel } from '../dotagents/presets.ts';
import type { EntryFile, ParsedEntryOf, ParseResult } from '../entry.ts';
import { readKeyedEntry } from '../readers/keyed-entry.ts';
import type { FormValues, KindModule } from './kind-module.ts';

const KEYS = [
  'id',
  'name',
  'provider',
  'model',
  'credential',
  'apiKey',
  'baseUrl',
  'parameters',
  'params',
  'enabled',
  'disabled',
];
const CONTAINERS = ['presets', 'models', 'modelpresets'];

/** A candidate is an object that may be a preset. */
interface Candidate {
  /** An item of a list may lack an ID. */
  spelling: string | undefined;
  member: JsonMember;
  isDotAgents: boolean;
}

function memberNamed(parent: JsonMember, key: string): JsonMember | undefined {
  return isMap(parent.value) ? parent.members().find((member) => fold(member.key) === key) : undefined;
}

function readPresetParameters(fields: Fields): { parameters: Record<string, unknown>; baseUrl: string | undefined } {
  const field = fields.find('parameters', 'params');
  const baseUrl = fields.nested(field).text('baseUrl');
  const written = typeof field?.value === 'string' ? unquoteJson(field.value) : field?.typed;
  const pairs = isMap(written) ? Object.entries(written) : [];
  const parameters = Object.fromEntries(pairs.filter(([key, value]) => fold(key) !== 'baseurl' && value !== null));
  for (const { name, message } of readParameters(parameters).problems) {
    const member = field?.members?.().find(({ key }) => key === name);
    fields.fail('invalid_value', message, member ?? field);
  }
  return { parameters, baseUrl };
}

/** A parameter that stands beside `model` is not read, and is too unlike any key there to be taken for a typo. */
function checkStrayParameters(fields: Fields, report: Report): void {
  for (const { field, suggestion } of fields.unknown(KEYS)) {
    const { other, problems } = readParameters({ [field.key]: field.typed ?? field.value });
    if (suggestion || field.value === null || Object.keys(other).length > 0) continue;
    const place = `It has no effect here: move it into "parameters".`;
    const [problem] = problems;
    if (problem) report.add('warning', 'invalid_value', `${problem.message} ${place}`, field);
    else report.add('warning', 'unknown_field', `${quote(field.key)} is a model parameter. ${place}`, field);
  }
}

function readPreset(
  file: EntryFile,
  spelling: string,
  { member, isDotAgents }: Candidate,
  report: Report,
): ParsedEntryOf<'model-preset'> {
  const item = { spelling, line: member.line, column: member.column, fields: member.members() };
  return readKeyedEntry('model-preset', file, item, report, (fields, enabled) => {
    for (const key of isDotAgents ? [] : ['provider', 'model']) {
      if (enabled && !fields.has(key))
        fields.fail('missing_field', `Preset ${quote(spelling)} has no "${key}". Add it.`);
    }
    const written = isDotAgents ? providerOf(spelling, fields.text('baseUrl')) : fields.text('provider');
    const model = (isDotAgents ? readAgentModel(fields, spelling, enabled) : fields.text('model')) ?? null;
    const provider = written === undefined ? null : providerName(written);
    const unsupported = provider !== null && !isProviderId(provider);
    if (unsupported && enabled) {
      report.add('warning', 'unsupported_provider', unsupportedProviderMessage(provider), fields.find('provider'));
    }

    const { parameters, baseUrl: parameterUrl } = readPresetParameters(fields);
    const baseUrl = fields.text('baseUrl') ?? parameterUrl ?? null;
    if (baseUrl && !couldBeHttpUrl(baseUrl)) {
      const message = `The "baseUrl" of preset ${quote(spelling)} must be an http:// or https:// address.`;
      fields.fail('invalid_value', message, fields.find('baseUrl'));
    }
    checkStrayParameters(fields, report);
    const credential = fields.text('credential', 'apiKey') ?? null;
    return { unsupported: unsupported || !model, fields: { provider, model, baseUrl, credential, parameters } };
  });
}

function candidatesIn(parent: JsonMember): Candidate[] {
  return parent
    .members()
    .filter((member) => isMap(member.value))
    .map((member) => {
      const found = { member, isDotAgents: isDotAgentsPreset(member.members(), parent.key) };
      if (!Array.isArray(parent.value)) return { spelling: member.key, ...found };
      const names = ['id', 'name'].map((key) => memberNamed(member, key)?.value);
      return {
        spelling: names.find((name): name is string => typeof name === 'string' && name.trim() !== ''),
        ...found,
      };
    });
}

function findCandidates(root: JsonMember): Candidate[] {
  const hasProvider = ({ member, isDotAgents }: Candidate) =>
    isDotAgents || memberNamed(member, 'provider') !== undefined;
  // A workspace switches a global preset off with nothing but `enabled`.
  const isSwitch = ({ member }: Candidate) =>
    member.members().length === 1 && (memberNamed(member, 'enabled') ?? memberNamed(member, 'disabled')) !== undefined;
  const contained = root
    .members()
    .filter(({ key }) => CONTAINERS.includes(fold(key)))
    .flatMap(candidatesIn);
  return contained.some(hasProvider) || contained.some(isSwitch) ? contained : candidatesIn(root).filter(hasProvider);
}

function readModelsFile(file: EntryFile, text: string): ParseResult {
  const report = new Report(file);
  const root = report.attempt(() => parseJson(text));
  const candidates = root ? findCandidates(root) : [];
  const isEmpty = (member: JsonMember) => typeof member.value === 'object' && member.members().length === 0;
  const isDotAgents = root && isMap(root.value) && checkModelSettings(root.members(), report);
  if (
    root &&
    !isDotAgents &&
    candidates.length === 0 &&
    (typeof root.value === 'string' || !root.members().every(isEmpty))
  ) {
    const message =
      'Nothing here has a "provider", so this file gives no presets. Write { "presets": { "name": { "provider": …, "model": … } } }.';
    report.add('info', 'unknown_artifact', message);
  }
  const entries = candidates.flatMap((candidate) => {
    const { spelling, member } = candidate;
    if (spelling !== undefined) return [readPreset(file, spelling, candidate, report)];
    report.add('error', 'missing_field', 'This preset has neither "id" nor "name". Add one.', member);
    return [];
  });
  return { entries, diagnostics: report.diagnostics };
}

export function maskModel<Settings extends Pick<Model, 'baseUrl' | 'credential' | 'parameters'>>(
  model: Settings,
): Settings {
  return {
    ...model,
    baseUrl: model.baseUrl && maskText(model.baseUrl),
    credential: model.credential && maskValue(model.credential),
    parameters: maskParameters(model.parameters),
  };
}

function fromForm({ provider, model, baseUrl, keyVariable }: FormValues): object {
  const name = keyVariable?.replace(/^\$\{?|\}$/g, '');
  if (name !== undefined && !/^[A-Z_][A-Z\d_]*$/.test(name))
    throw new DotdeckError(
      'invalid_value',
      "Key variable takes a variable's name, such as MY_API_KEY, and not the key itself.",
    );
  return { provider, model, baseUrl, credential: name && `\${${name}}` };
}

export const modelPreset: KindModule<'model-preset'> = {
  readFile: jsonFile(readModelsFile),
  fromForm,
  containerIn: (root) => (Array.isArray(root?.value) ? [] : [(root && memberNamed(root, 'presets')?.key) ?? 'presets']),
  mask: maskModel,
  expandableTexts: ({ baseUrl, credential }) => [baseUrl, credential],
};
