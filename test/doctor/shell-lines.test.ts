import { expect, test } from 'vitest';
import { doctorOf, hooks, namesIn, SCRIPT } from './support.ts';

const FILES = {
  'ws/ok.sh': SCRIPT,
  'ws/plain.sh': 'echo\n',
  'ws/tools/run.js': '',
  'ws/own-bin/mine': SCRIPT,
  'ws/ruby.sh': { program: '#!/opt/absent/ruby -w\n' },
  'ws/deno.ts': { program: '#!/usr/bin/env -S absent-deno run\n' },
  'ws/crlf.sh': { program: '#!/bin/sh\r\necho\r\n' },
  'ws/out.sh': { link: '/elsewhere/out.sh' },
  'elsewhere/out.sh': { program: '#!/opt/never-read\n' },
};

test.each<[string, ...string[]]>([
  ['jq -r .x | xargs absent', 'command absent'],
  ['timeout 5 ./ok.sh', 'command timeout'],
  ['"$CLAUDE_PROJECT_DIR"/gone.sh', 'path $CLAUDE_PROJECT_DIR/gone.sh'],
  ['python3 "$(git rev-parse --show-toplevel)/gone.py"', 'path $(git rev-parse --show-toplevel)/gone.py'],
  ['./plain.sh', 'permission ./plain.sh'],
  ['./ruby.sh', 'interpreter /opt/absent/ruby'],
  ['./deno.ts', 'command absent-deno'],
  ['./crlf.sh', 'interpreter ./crlf.sh'],
  ['cd gone && ./ok.sh', 'path gone'],
  ['cd tools && node run.js && node ok.js', 'path ok.js'],
  ['uv run --with x gone.py', 'path gone.py'],
  ['npx -y tsx gone.ts', 'path gone.ts'],
  ['echo "$UNSET ${ALSO:?}"', 'variable ALSO', 'variable UNSET'],
  ['$UNSET/run.sh', 'variable UNSET'],
  ['bash -c \'x=1; absent "$x" "$UNSET"\'', 'command absent', 'variable UNSET'],
  ['x=$(absent)', 'command absent'],
  ['source gone.env; anything "$ANY"', 'path gone.env'],
  ['f=$(jq -r .f); if [[ $f == *.py ]]; then absent "$f"; fi', 'command absent'],
  ['f=$(jq -r .f); [ -f "$f" ] && absent "$f"', 'command absent'],
  ['[[ "$CLAUDE_FILE_PATH" == *.py ]] && ./ok.sh', 'variable CLAUDE_FILE_PATH'],
  ['[ -f ok.sh ] && absent', 'command absent'],
  ['command -v other && other; absent', 'command absent'],
  ['if command -v other; then other; fi; if true; then absent; fi', 'command absent'],
  ['absent || also-absent', 'command absent'],
  ['absent || true', 'command absent'],
  ['bash plain.sh; ./out.sh; node tools/run; node --loader ts-node/esm tools/run.js; python3 -m a.b'],
  ['command -v absent >/dev/null 2>&1 && absent --fix || true'],
  ['if ! command -v jq; then absent install jq; fi'],
  ['if which jq; then jq .; else absent; fi'],
  ['type absent || exit 0\nabsent'],
  ['[ -f gone.sh ] && ./gone.sh; [ -x plain.sh ] && ./plain.sh; test ! -f gone.sh || { ./gone.sh; absent; }'],
  ['[ -z "$UNSET" ] && exit 0; echo "$UNSET"'],
  ['case "$(uname)" in Darwin) osascript -e x ;; *) absent ;; esac'],
  ['absent || jq .; jq . || absent'],
  ['say() { printf %s "$1" "$later"; }; later=1; say hi; read -r a b; for c in 1; do echo $a$b$c $? $$ $RANDOM; done'],
  ['jq \'$name\' ; echo \\$HOME2 "\\$X" \'`absent`\' "${UNSET:-}" "${UNSET:+x}" $((n + 1)); ((n++))'],
  ['cat >> gone/log.txt 2>/dev/null; echo x > made.sh; sh made.sh'],
  ['npm run build && node dist/gone.js'],
  ['export PATH="$CLAUDE_PROJECT_DIR/own-bin:$PATH"; mine'],
  ['npx -y @scope/package gone/file; npx highlight.js; uv run pytest gone.py; docker run image node gone.js'],
  ["cat <<'END'\nabsent $UNSET\nEND"],
  ["bash -lc 'absent $UNSET'"],
  ['echo "$CLAUDE_ENV_FILE" # absent'],
  ['list=(a b); echo ${list[@]} ${#list}'],
])('%s', async (line, ...expected) => {
  const settings = { json: { hooks: hooks('Stop', line) } };
  const report = await doctorOf({ ...FILES, 'ws/.claude/settings.json': settings });
  expect(report.examined.hooks).toBe(1);
  expect(namesIn(report)).toEqual(expected);
});
