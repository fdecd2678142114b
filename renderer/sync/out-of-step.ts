// The matrix is sorted here by what it asks of the user.
import type { OtherToolId } from '../../shared/other-tools.ts';
import { OTHER_TOOL_NAMES } from '../../shared/other-tools.ts';
import { type Cell, isDrift, isTakenBack, type Matrix, type SyncedKind } from '../../shared/sync.ts';
import { formatList } from '../text/format.ts';

export interface Item {
  kind: SyncedKind;
  id: string;
  spelling: string;
}

/** A difference is one item in one tool. */
export interface Difference extends Item {
  tool: OtherToolId;
  detail: string;
  /** The tool's version can be compared with the one in `.agents`, and can take its place. */
  canImport?: boolean;
  /** An export would remove the copy. */
  isRemoval?: boolean;
}

export interface OutOfStep {
  /** Adopt fixes each of these. The text says what is wrong, in every tool. */
  fixable: (Item & { text: string })[];
  conflicts: Difference[];
  /** An export has these to write once the user has approved them. */
  waiting: Item[];
  accepted: Difference[];
  /** Adopt cannot take these, or leaves them on purpose. */
  leftBehind: Difference[];
  /** Each message names a file that cannot be read. */
  problems: string[];
}

const keyOf = ({ kind, id }: Item) => `${kind}:${id}`;
const unique = <T extends Item>(items: T[]) => [...new Map(items.map((item) => [keyOf(item), item])).values()];

function phraseFor({ state, isRemoval }: Cell): string {
  return state === 'missing' ? 'Missing in' : isRemoval ? 'Left over in' : 'Out of date in';
}

export function outOfStep({ tools, rows, leftovers, adoptable, problems }: Matrix): OutOfStep {
  const team = tools.filter(({ isInTeam }) => isInTeam);
  const cells = [
    ...rows.flatMap(({ cells, ...item }) => team.map(({ id: tool }) => ({ ...item, tool, cell: cells[tool] }))),
    ...leftovers.filter(({ tool }) => team.some(({ id }) => id === tool)),
  ].map((each) => ({ ...each, detail: each.cell.detail, isRemoval: each.cell.isRemoval }));
  // A file that several tools read stands once.
  const placeOf = (item: Item, path: string | null) => `${keyOf(item)} ${path}`;
  const files = [...Map.groupBy(adoptable, (each) => placeOf(each, each.path)).values()].flatMap((same) =>
    same.slice(0, 1),
  );
  const { offered = [], leftBehind = [] } = Object.groupBy(files, ({ state, whyNotAdopted }) =>
    state === 'impossible' || whyNotAdopted ? 'leftBehind' : 'offered',
  );
  const offers = new Set(offered.map((each) => placeOf(each, each.path)));
  const unoffered = cells.filter((each) => !offers.has(placeOf(each, each.cell.path)));
  const details = new Map(
    cells.filter(({ cell }) => cell.state === 'drifted').map((each) => [`${each.tool} ${keyOf(each)}`, each.detail]),
  );

  const faults = [
    ...offered.flatMap((each) => {
      if (each.state === 'addition') return { ...each, phrase: 'Only in' };
      return isTakenBack(each)
        ? { ...each, phrase: each.canMerge ? 'Edited both in .agents and in' : 'Edited in' }
        : [];
    }),
    ...unoffered
      .filter(({ cell }) => ['missing', 'drifted'].includes(cell.state) && !cell.needsConfirmation)
      .map((each) => ({ ...each, phrase: phraseFor(each.cell) })),
  ];
  const fixable = [...Map.groupBy(faults, keyOf).values()].flatMap((group) => {
    const sentences = [...Map.groupBy(group, ({ phrase }) => phrase)].map(
      ([phrase, each]) => `${phrase} ${formatList(each.map(({ tool }) => OTHER_TOOL_NAMES[tool]))}.`,
    );
    return group.slice(0, 1).map(({ kind, id, spelling }) => ({ kind, id, spelling, text: sentences.join(' ') }));
  });

  return {
    fixable,
    conflicts: [
      ...offered
        .filter((each) => each.state === 'conflict' && !isTakenBack(each))
        .map((each) => {
          const detail =
            details.get(`${each.tool} ${keyOf(each)}`) ?? `${OTHER_TOOL_NAMES[each.tool]} has another version.`;
          return { ...each, detail, canImport: true };
        }),
      ...unoffered.filter(({ cell }) => isDrift(cell) && cell.needsConfirmation),
    ],
    waiting: unique(cells.filter(({ cell }) => cell.needsApproval)),
    accepted: cells.filter(({ cell }) => cell.state === 'accepted'),
    leftBehind: leftBehind.map((each) => ({ ...each, detail: each.whyNotAdopted ?? each.detail })),
    problems: [
      ...new Set([
        ...problems,
        ...team.flatMap((tool) => tool.problems),
        ...cells.flatMap(({ cell }) => (cell.state === 'unreadable' ? cell.detail : [])),
      ]),
    ],
  };
}
