// Two settings keep a file of instructions from the model: `claudeMdExcludes`, and a rule that denies reading it.
import path from 'node:path';
import ignore from 'ignore';
import picomatch from 'picomatch';
import { isInside } from '../../../fs/confinement.ts';
import { relativeName } from '../folders.ts';
import type { Verdict } from '../loader.ts';
import { patternFilter } from '../patterns.ts';
import type { Context, Scope, Settings } from './context.ts';

type Test = (file: string) => boolean;

/** The pattern is matched against the absolute path, so a relative one excludes nothing. */
function excludeTest(pattern: string): Test {
  const isMatch = picomatch(pattern.replaceAll('\\', '/'), { dot: true });
  return (file) => isMatch(file.replaceAll(path.sep, '/'));
}

function limited({ files }: Context, source: Settings, pattern: string, compile: () => Test): Test {
  const filter = patternFilter(files, source.path, [pattern], compile);
  return (file) => filter([file]).length > 0;
}

/** The pattern is a line of a `.gitignore`, in a folder that its first signs choose. */
function denyTest(context: Context, rule: string, from: Settings): Test | undefined {
  const { start, places } = context;
  if (rule === 'Read' || rule === 'Read(*)') return () => true;
  const [, sign = '', pattern] = /^Read\((\/\/|~\/|\/|\.\/)?(.+)\)$/.exec(rule) ?? [];
  if (!pattern) return undefined;
  const anchors: Record<string, string> = {
    '//': path.parse(start.cwd).root,
    '~/': start.home,
    '/': from.scope === 'user' ? places.user : start.cwd,
  };
  const folder = anchors[sign] ?? start.cwd;
  return limited(context, from, pattern, () => {
    const line = (sign in anchors ? '/' : '') + pattern.replace(/\/\*\*$/, '');
    const matcher = ignore({ allowRelativePaths: true }).add(line);
    return (file) => file !== folder && isInside(file, folder) && matcher.ignores(relativeName(file, folder));
  });
}

/** The result says what keeps a file out. A denial also goes by a link's target, and an exclusion only for a rule. */
export function exclusionsOf(context: Context): (file: string, scope: Scope, isRule?: boolean) => Verdict | undefined {
  const excludes = context.listed('claudeMdExcludes').map(({ value, file }) => ({
    test: limited(context, file, value, () => excludeTest(value)),
    file,
    followsLinks: false,
    deed: 'matches it in claudeMdExcludes',
  }));
  const denials = context.listed('permissions', 'deny').flatMap(({ value, file }) => {
    const test = denyTest(context, value, file);
    return test ? { test, file, followsLinks: true, deed: 'has a Read rule in permissions.deny that matches it' } : [];
  });
  const all = [...excludes, ...denials];
  return (file, scope, isRule) => {
    const rules = scope === 'managed' ? [] : scope === 'user' ? excludes : all;
    const rule = rules.find(
      ({ test, followsLinks }) => test(file) || ((followsLinks || isRule) && test(context.files.realPath(file))),
    );
    return rule && context.disabledBy(rule.file.path, rule.deed);
  };
}
