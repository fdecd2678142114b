import type { JsonKind, Kind } from '../../../shared/kinds.ts';
import type { FieldsOf } from '../../../shared/manifest.ts';
import type { Config } from '../../config/config.ts';
import type { FrontMatterChanges } from '../../formats/front-matter-edit.ts';
import type { JsonMember } from '../../formats/json.ts';
import type { CheckedPath, Explorer } from '../discovery/explorer.ts';
import type { ParsedEntry } from '../entry.ts';

export type FileReader = (explorer: Explorer, file: CheckedPath) => ParsedEntry[];

/** A folder's reader yields between files, so that the app stays responsive during a scan. */
export type FolderReader = (explorer: Explorer, folder: CheckedPath) => Generator<void, ParsedEntry[]>;

/** The values have the names of the kind's form. They are trimmed, and the required ones are there. */
export type FormValues = Partial<Record<string, string>>;

/** A kind has a reader for the file or the folder that its row in shared/kinds.ts names. */
type Readers =
  | { readFile: FileReader }
  | {
      readFolder: FolderReader;
      /** These folders hold the kind too. Their entries may repeat an ID, and the strongest then wins. */
      otherFolders?: Record<string, FolderReader>;
    };

type MarkdownKindModule = Readers & {
  /** A new entry gets this front matter, above the form's `body`. */
  fromForm(values: FormValues): FrontMatterChanges;
};

/** An entry in JSON holds settings, in which secrets and variables can stand. */
interface JsonKindModule<K extends Kind> {
  readFile: FileReader;
  /** A new entry gets this value. A bad form throws a `DotdeckError`. */
  fromForm(values: FormValues, config: Config): object;
  /** The first entry of a file goes into this member, or under these keys where there is none yet. */
  containerIn(root: JsonMember | undefined): JsonMember | string[];
  /** Only masked fields may be shown. */
  mask(fields: FieldsOf<K>): FieldsOf<K>;
  /** Variables expand in these texts alone. */
  expandableTexts(fields: FieldsOf<K>): (string | null)[];
}

export type KindModule<K extends Kind> = K extends JsonKind ? JsonKindModule<K> : MarkdownKindModule;
export type JsonKindModules = { [K in JsonKind]: JsonKindModule<K> };
