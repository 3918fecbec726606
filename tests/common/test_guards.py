"""What a guard matches: shell as it is really written, and edits as each harness spells them."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.canon.bindings import on_trial
from mori_common.guards import matching
from mori_common.guards.calls import Call
from mori_common.guards.progress import passed_after
from mori_common.guards.wording import as_line, from_line

pytestmark = pytest.mark.no_database
GUARDS = [{"command": "npm install"}, {"command": "git push --force"}, {"command": "rm -rf"}]


def is_stopped(line, guards=GUARDS, paths=(), folder="", passed=()):
    bindings = on_trial(guards, paths)
    return any(
        matching.stopping(bindings, command, folder or command.folder.rstrip("/"), passed)
        for command in Call("Bash", {"command": line}).commands
    )


RUNS_NPM_INSTALL = [
    "cd web && CI=1 npm install",
    "bash -lc 'cd . && npm install'",
    'sh -e -c "true; npm  install"',
    "timeout 60 npm install",
    "timeout -k 5 1m env A=b nice -n 3 npm install",
    "echo $(npm install)",
    'echo "done: $(npm install 2>&1 | tail -1)"',
    "echo `npm install`",
    "X=${Y:-$(npm install)}",
    "cat <(npm install)",
    "(npm install) || true",
    "{ npm install; }",
    "if true; then npm install; fi",
    "for d in a; do npm install; done",
    "case a in b|c) true;; a) npm install;; esac",
    "! npm install",
    "npm install & wait",
    "npm \\\n  install",
    "true &&\n  npm install",
    "'npm' \"install\"",
    "n\\pm $'install'",
    "npm --silent install left-pad >/dev/null 2>&1",
    "2>/dev/null npm install",
    "echo a | xargs -n 1 npm install",
    "find . -maxdepth 0 -exec npm install \\;",
    "eval 'npm install'",
    "bash <<'EOF'\nnpm install\nEOF",
    "cat <<EOF\n$(npm install)\nEOF",
    "cat <<-'EOF' >/dev/null\n\tit's text\n\tEOF\nnpm install",
    "# it's a comment\nnpm install",
    "echo $((1 << 2)); npm install",
    "a=(1 2); npm install",
    "f() { npm install; }; f",
    "bash -euo pipefail -c 'npm install'",
    "bash <<< 'npm install'",
    "PATH+=:x npm install",
]
RUNS_NO_NPM_INSTALL = [
    "pnpm install",
    'git commit -m "drop npm install"',
    "git commit -m \"$(cat <<'EOF'\nDon't (npm install)\n\nnpm install\nEOF\n)\"",
    "cat <<EOF\nnpm install\nEOF",
    "cat <<'EOF'\n$(npm install)\nEOF",
    "echo npm install",
    "echo '$(npm install)' \\`npm install\\`",
    "true # && npm install",
    "npm test; echo install",
    "npm run install:all",
    "command -v npm install",
    "a=(npm install)",
    "grep -r 'npm install' . <<< 'npm install'",
    "python3 -c 'npm install'",
    "echo 'npm install",
    "npm install )",
]


@pytest.mark.parametrize("line", [*RUNS_NPM_INSTALL, *RUNS_NO_NPM_INSTALL[:-1]])
def test_it_stops_just_what_bash_would_run(line, tmp_path):
    (tmp_path / "web").mkdir()
    for name in ("npm", "pnpm", "git", "python3"):
        marks = f'for a; do [ "$a" = install ] && touch {tmp_path}/ran; done\n' * (name == "npm")
        (tmp_path / name).write_text(f"#!/bin/sh\n{marks}true\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", "HOME": str(tmp_path)}
    (tmp_path / ".bash_profile").write_text(f"PATH={environment['PATH']}\n")
    subprocess.run(
        ["bash", "-c", line], cwd=tmp_path, env=environment, capture_output=True, check=False
    )
    assert is_stopped(line) == (tmp_path / "ran").exists() == (line in RUNS_NPM_INSTALL)


@pytest.mark.parametrize(
    ("guard", "stopped", "let_by"),
    [
        ("git push --force", "git -C api push origin --force", "git push --force-with-lease"),
        ("git push", "/usr/bin/git -c a=b push", "git stash push"),
        ("git push -f", "git push -uf origin", "git push --follow-tags"),
        ("rm -rf", "sudo -u me rm -f -r x", "rm -f x"),
        ("pip install", "python3.12 -m pip install x", "uv pip install x"),
        ("prisma db push", "pnpm --filter api prisma db push", "prisma push db"),
        ("eslint", "npx -y eslint@9 .", "cat eslint.config.js"),
        ("deploy --env prod", "./deploy --env=prod", "./deploy --env=production"),
        ("git add docs/plans/", "git add ./docs/plans/a.md", "git add docs/plans.md"),
        ("reset.sh", "bash scripts/reset.sh", "cat scripts/reset.sh"),
        ("rm", "rm x", "pnpm rm x"),
        ("go test -c", "go test -c .", "go test -race ./..."),
        ("npm install", "C:/node/npm.cmd install", "npm install )"),
    ],
)
def test_words_in_order(guard, stopped, let_by):
    guards = [{"command": guard}]
    assert (is_stopped(stopped, guards), is_stopped(let_by, guards)) == (True, False)


def test_a_rule_for_some_paths_binds_commands_that_run_there_or_name_them():
    lines = "cd web && npm install", "npm --prefix web install", "npm install"
    assert [is_stopped(line, paths=["web/"]) for line in lines] == [True, True, False]
    assert not is_stopped("(cd web && ls); cd api; npm install", paths=["web/"])
    assert not is_stopped("cd web/old && npm install", paths=["web/", "!web/old/"])


@pytest.mark.parametrize(
    ("line", "stopped"),
    [
        ("make test && gh pr create", False),
        ("(cd api && make test) && git push && gh pr create", False),
        ("make test; gh pr create", True),
        ("make test || gh pr create", True),
        ("true || make test && gh pr create", True),
        ("make test | tail && gh pr create", True),
        ("gh pr create && make test", True),
        ("if make test; then git push && gh pr create; fi", False),
        ("if ! make test; then gh pr create; fi", True),
        ("set -eu; make test; gh pr create", False),
        ("make test && sed -i s/a/b/ a.ts && gh pr create", True),
    ],
)
def test_a_check_in_the_same_line_counts_if_it_must_pass(line, stopped):
    assert is_stopped(line, [{"command": "gh pr create", "after": "make test"}]) == stopped


@pytest.mark.parametrize(
    ("line", "output", "failed", "has_passed"),
    [
        ("npm test", "1 failed, as expected", False, True),
        ("npm run test", "", True, False),
        ("npm test 2>&1 | tail", "12 passed, 0 failed", False, True),
        ("npm test 2>&1 | tail", "2 failed, 10 passed", False, False),
        ("npm test; echo exit: $?", "exit: 1", False, False),
        ("npm test", "npm error code 1", None, False),
        ("npm test | tail", "  error handling\n 5 passing", False, True),
        ("npm test >/dev/null; echo $?", "2\n", False, False),
        ("npm test && sed -i s/a/b/ a.ts", "", False, False),
        ("npm test &", "", False, False),
        ("echo npm test", "", False, False),
    ],
)
def test_what_has_passed(line, output, failed, has_passed):
    bindings = on_trial([{"command": "git push", "after": "npm run test"}])
    call = Call("Bash", {"command": line})
    assert bool(passed_after(call, bindings, [], output, failed=failed)) == has_passed


PATCH = "*** Begin Patch\n*** Update File: a.ts\n@@\n kept\n-old\n+new\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "given", "edits"),
    [
        ("Edit", {"file_path": "a.ts", "old_string": "old", "new_string": "new"}, "a.ts old new"),
        ("edit", {"path": "a.ts", "edits": [{"oldText": "old", "newText": "new"}]}, "a.ts old new"),
        ("Write", {"file_path": "a.ts", "content": "new"}, "a.ts None new"),
        ("apply_patch", {"command": PATCH}, "a.ts old new"),
        ("apply_patch", PATCH, "a.ts old new"),
        ("Bash", {"command": f"cd x && apply_patch <<'E'\n{PATCH}\nE"}, "x/a.ts old new"),
        ("shell", {"command": ["bash", "-lc", "echo new >> a.ts"], "workdir": "x"}, "x/a.ts  new"),
        ("Bash", {"command": "cat > a.ts <<E\nnew\nE"}, "a.ts None new"),
        ("Bash", {"command": "sed -i.bak s/a/b/ a.ts; git rm -q b.ts"}, "a.ts|b.ts"),
        ("Bash", {"command": "cp a.ts b.ts; sed -n 1p c.ts; cat < d.ts; rm $X/e.ts"}, "b.ts"),
        ("Bash", {"command": "cd x && cd - && echo new | tee -a a.ts"}, "a.ts  new"),
        ("Bash", {"command": "sed -i -e s/a/b/ -e s/c/d/ a.ts; cp -t x y/b.ts"}, "a.ts|x/b.ts"),
        ("Bash", {"command": "perl -Ilib x.pl a; git rm -n b; find . -exec rm {} +"}, ""),
        ("file_editor", {"command": "view", "path": "a.ts"}, ""),
        ("Read", {"file_path": "a.ts"}, ""),
    ],
)
def test_edits_in_each_dialect(tool, given, edits):
    found = (f"{edit.path} {edit.old} {edit.new}".strip() for edit in Call(tool, given).edits)
    assert "|".join(found) == edits


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("", "a\r\nimport 'node:fs'\r\n", [2]),
        ("import 'node:fs'", "// moved\nimport fs from 'node:fs'", []),
        ("import 'node:fs'", "require('node:fs')\nimport 'node:fs'", [1]),
        ("import 'node:fs'", "import 'node:fs'\nimport 'node:fs'", [2]),
        ("", f"{'x' * 4_995} node:fs", [1]),
    ],
)
def test_only_a_new_match_is_added(old, new, lines):
    [binding] = on_trial([{"edit": "*.ts", "adds": "node:fs"}])
    assert matching.added_lines(binding, old, new) == lines


def test_a_folder_in_brackets_is_taken_as_it_is_written():
    assert matching.fits("app/[id]/page.tsx", "app/[id]/*.tsx")


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*"'\"`$(){}<>|&;#\\\n -=!", "<<E", "E", "case", "in", "sh -c", "cd"]))
)
def test_any_text_is_read_or_let_by(pieces):
    call = Call("Bash", {"command": "".join(pieces)})
    assert all(command.layers or command.writes for command in call.commands)


@pytest.mark.parametrize("adds", ["a;b", "x; with: y", " padded "])
def test_a_guard_survives_being_written_as_a_line(adds):
    guard = {"edit": "*.ts", "adds": adds, "action": "warn", "ci": False}
    assert from_line(as_line(guard)) == guard
