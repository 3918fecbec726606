"""Each harness's rule files, with the scope that its documentation gives them."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.ingest.support import ingest, notes, read
from tests.support.server import SHOP


@pytest.mark.parametrize(
    ("path", "front", "paths"),
    [
        ("AGENTS.md", "", []),
        ("apps/cli/agents.MD", "", ["apps/cli/"]),
        ("api/AGENTS.override.md", "", ["api/"]),
        ("api/.claude/CLAUDE.md", "", ["api/"]),
        ("GEMINI.md", "", []),
        (".github/workflows/AGENTS.md", "", [".github/workflows/"]),
        (".claude/rules/copied.md", "alwaysApply: false", []),
        ("QWEN.md", "", []),
        (
            ".claude/rules/web/ui.md",
            'paths:\n  - "src/**/*.{ts,tsx}"\n  - lib/**',
            ["src/**/*.{ts,tsx}", "lib/**"],
        ),
        (
            ".claude/rules/ui.md",
            "paths:\n  - **/*.ts # Unquoted, so no YAML.\n  - *.css",
            ["**/*.ts", "*.css"],
        ),
        (".cursor/rules/ui.mdc", "globs: web/**/*.{ts,tsx}", ["web/**/*.{ts,tsx}"]),
        (".cursor/rules/ui.mdc", "description: A: b\nglobs: *.ts, *.{a,b}", ["*.ts", "*.{a,b}"]),
        (".cursor/rules/ui.mdc", 'globs: "a/**", "b/**"', ["a/**", "b/**"]),
        (".cursor/rules/ui.mdc", "globs: [*.ts, *.py]", ["*.ts", "*.py"]),
        (".cursor/rules/ui.mdc", "globs: *.ts\nalwaysApply: true", []),
        (".cursor/rules/ui.mdc", "description: Installing\nglobs:\nalwaysApply: false", []),
        (".cursor/rules/ui.mdc", "globs: src/**, !src/old/**", ["src/**", "!src/old/**"]),
        ("web/.claude/rules/ui.md", 'paths: ["**/*", "!old/"]', ["web/", "!web/old/"]),
        (".claude/rules/ui.md", 'paths: ["!vendor/**"]', ["**", "!vendor/**"]),
        ("web/.cursor/rules/ui.mdc", "globs: web/a/**,/b/**", ["web/a/**", "web/b/**"]),
        (".cursor/rules/ui.mdc", "description: A: b\nglobs: null", []),
        (".claude/rules/copied.md", "globs: src/**", ["src/**"]),
        (".cursorrules", "", []),
        (".github/copilot-instructions.md", "", []),
        (
            ".github/instructions/a/py.instructions.md",
            'applyTo: "**/*.py,**/*.pyi"',
            ["**/*.py", "**/*.pyi"],
        ),
        (".github/instructions/all.instructions.md", 'applyTo: "**"', []),
        (".clinerules", "", []),
        (".clinerules/01-ui.txt", "paths:\n- src/ui/**", ["src/ui/**"]),
        (".windsurf/rules/ui.md", "trigger: glob\nglobs: *.vue", ["*.vue"]),
        (".kiro/steering/ui.md", 'inclusion: fileMatch\nfileMatchPattern: "ui/**"', ["ui/**"]),
        (".roo/rules-code/ui.md", "", []),
        ("py.instructions.md", "applyTo: '*.py'", ["*.py"]),
        ("from-a-browser.md", "paths: [api/**]", ["api/**"]),
    ],
)
def test_its_rule_and_its_scope_are_read(path, front, paths):
    text = f"---\n{front}\n---\n" * bool(front) + "Use uv."
    for saved in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig")):
        parsed = read(path, saved)
        assert ([(p.form, p.text) for p in parsed.parts], parsed.paths) == (
            [("rules", "Use uv.")],
            paths,
        )


@pytest.mark.parametrize(
    "path",
    ["docs/agents.md", ".clinerules/workflows/ship.md", "MY-AGENTS.md", ".claude/agents/agent.md"],
)
def test_a_page_with_a_like_name_is_no_rule_file(path):
    assert read(path, "Use uv.").format == "text"


def test_every_rule_is_proposed_whole_however_short_and_with_no_model(alice, reviewer, provider):
    long_list = "\n\n".join(
        f"- Service {n} owns the table `t{n}`, and no other writes to it." for n in range(80)
    )
    example = "Wrap errors.\n\n### Good\n\n````md\n```\n# not a heading\n```\n````"
    text = f"# Shop\n\n@README.md\n\n## Python\n\nUse uv.\n\n## Errors\n\n{example}"
    text += f"\n\n## Never\n\n- Push to main\n\n## Owners\n\n{long_list}"
    ingest(alice, {"AGENTS.md": text, "CLAUDE.md": "@AGENTS.md\n<!-- See there. -->"})
    bodies = [item["body"] for item in reviewer.pending()]
    assert bodies[:3] == ["Use uv.", example, "Never:\n\n- Push to main"]
    assert "\n\n".join(bodies[3:]) == long_list
    assert provider.requests == []


def test_one_rule_in_two_places_is_two_and_in_two_files_of_one_place_is_one(alice, reviewer):
    rule = "Always run make check before a commit."
    ingest(alice, {"api/AGENTS.md": rule, "api/CLAUDE.md": rule, "web/AGENTS.md": rule})
    reviewer.approve_all()
    ingest(alice, {"cli/AGENTS.md": "Never run make check before a commit.", "AGENTS.md": rule})
    assert {item["operation"] for item in reviewer.pending()} == {"write"}
    reviewer.approve_all()
    memories = reviewer.get("/api/memories", project=SHOP)["memories"]
    assert sorted(reviewer.read(m["name"])["paths"] for m in memories) == [
        [],
        ["api/"],
        ["cli/"],
        ["web/"],
    ]


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("globs: {a: b}", "not a list of globs"),
        ("globs:\nalwaysApply: false", "attaches it by hand"),
        ("trigger: manual\nglobs: src/**", "attaches it by hand"),
        ("description:\nglobs:", "attaches it by hand"),
        ("inclusion: manual", "attaches it by hand"),
        ("globs: 5", "not a list of globs"),
        ("globs: ../other/**", "inside the repository"),
        (f"globs: {'x' * 400}", "300 characters"),
        ("when: !!bool maybe\nglobs: C:/src/**", "inside the repository"),
    ],
)
def test_a_scope_that_cannot_be_read_is_reported_and_never_widened(alice, reviewer, front, cause):
    odd = ".cursor/rules/odd.mdc"
    report = ingest(alice, {odd: f"---\n{front}\n---\nUse tabs.", "AGENTS.md": "Use uv."})
    assert cause in notes(report)[odd]
    assert [item["body"] for item in reviewer.pending()] == ["Use uv."]
    assert alice.search("tabs") == [odd]


@pytest.mark.no_database
def test_a_nested_files_rule_reaches_its_folder_and_is_not_called_stale(server, laptop):
    files = {
        "apps/cli/AGENTS.md": "Flags are parsed in `src/main.js`.",
        "apps/cli/src/main.js": "1",
    }
    files[".cursor/rules/ui.mdc"] = "---\nglobs: web/**/*.{ts,tsx}\n---\nNo default exports."
    shop, reviewer = (
        laptop.checkout(files=files | {"web/a.tsx": "2"}),
        server.client("rita", "dreamer"),
    )
    laptop.mori("ingest", ".", folder=shop)
    seen = [{"write_id": item["id"]} for item in reviewer.get("/api/pending/json")["items"]]
    reviewer.post("/api/pending/decide", {"action": "approve", "items": seen})
    cli, web = (
        laptop.hook("SessionStart", shop / name, name, "gemini-cli", source="startup")
        for name in ("apps/cli", "web")
    )
    assert ("src/main.js" in cli, "default exports" in cli, "stale" in cli) == (True, False, False)
    assert ("src/main.js" in web, "default exports" in web) == (False, True)


def test_an_imported_file_has_its_importers_scope_until_it_is_no_longer_imported(alice, reviewer):
    files = {"api/CLAUDE.md": "@../docs/style.md\n@README.md", "api/README.md": "It is an API."}
    ingest(alice, {"docs/style.md": "Use uv."})
    ingest(alice, files | {"docs/style.md": "Use uv."})
    ingest(alice, {"docs/style.md": "Use uv 0.9."})
    assert [(item["body"], item["paths"]) for item in reviewer.pending()] == [
        ("Use uv 0.9.", ["api/"])
    ]
    ingest(alice, {"api/CLAUDE.md": "@README.md", "docs/style.md": "Use uv 0.9."})
    assert reviewer.pending() == []


def test_a_heading_reaches_the_agent_with_its_rule_or_as_one(alice, reviewer):
    sections = ("When releasing\n\nSkip the slow tests.", "Avoid\n\n- Mocks", "Never push to main")
    ingest(alice, {"AGENTS.md": "\n\n".join(f"## {section}" for section in sections)})
    reviewer.approve_all()
    brief = reviewer.brief()
    assert "When releasing: Skip the slow tests. Why" in brief
    assert [brief.count(words) for words in ("Avoid", "Mocks", "Never push to main")] == [1, 1, 1]


@pytest.mark.no_database
def test_another_checkouts_root_rules_are_not_scoped_to_its_folders_name(server, laptop):
    site = laptop.checkout("site", "git@github.com:acme/site.git", {"AGENTS.md": "Use uv."})
    laptop.mori("ingest", site, "--project", "github.com/acme/site", folder=laptop.checkout())
    (item,) = server.client("rita", "dreamer").get("/api/pending/json")["items"]
    assert (item["provenance"]["document"], item["paths"]) == ("AGENTS.md", [])


@pytest.mark.parametrize("name", ["AGENTS.md", "api/AGENTS.md"])
def test_a_teammates_file_of_the_same_name_is_neither_replaced_nor_deleted(
    alice, bob, reviewer, name
):
    shared = "## Style\n\n" + "Follow the formatter. " * 9 + "\n\n## Testing\n\n"
    hers = f"{shared}Run the API's contract tests against the staging database first."
    ingest(alice, {name: hers})
    reviewer.approve_all()
    report = ingest(bob, {name: f"{shared}Take a screenshot of every page."})
    assert [each["kind"] for each in report["proposals"]] == ["New"]
    assert len(alice.search("formatter", kind="document")) == 2
    report = ingest(bob, {name: f"{hers}\n\n## Logs\n\nLog in JSON."})
    assert notes(report) == {name: "a new version"}


@pytest.mark.parametrize(
    "path",
    [
        ".claude/agents/reviewer.md",
        ".claude/agents/AGENTS.md",
        ".claude/commands/ship.md",
        "ai/rev.md",
    ],
)
def test_orders_for_one_subagent_or_command_are_searchable_and_no_more(alice, reviewer, path):
    front = "---\ndescription: Reviews\ntools: Read\n---\n" * (path[0] != ".")
    ingest(
        alice, {path: f"{front}Never edit files, because you must only review. We always use tabs."}
    )
    assert (reviewer.pending(), reviewer.leads(), alice.search("tabs")) == ([], [], [path])


def test_an_exception_in_a_scope_is_kept_to(laptop, server):
    rule = "---\nglobs: src/**, !src/old/**\n---\nUse strict types in every module."
    shop = laptop.checkout(
        files={".cursor/rules/types.mdc": rule, "src/old/a.ts": "", "src/b.ts": ""}
    )
    laptop.mori("ingest", ".cursor", folder=shop)
    reviewer = server.client("rita", "dreamer")
    (item,) = reviewer.get("/api/pending/json")["items"]
    reviewer.post(f"/api/memories/{item['name']}/approve", {"write_id": item["id"]})
    assert "strict" not in laptop.hook("SessionStart", shop / "src/old")
    told = [
        laptop.hook("PostToolUse", shop, tool_name="Read", tool_input={"file_path": path})
        for path in ("src/old/a.ts", "src/b.ts")
    ]
    assert (told[0], "(only in src/**, not in src/old/**)" in told[1]) == ("", True)


def test_links_images_and_encodings_in_a_folder(laptop, server):
    shop = laptop.checkout(
        files={
            "docs/AGENT.md": "Use uv.",
            "shared/rules/sql.md": "---\npaths: [db/**]\n---\nName every constraint.",
            "shared/web.md": "Label every field.",
            "cn/AGENTS.md": "金额一律用分".encode("gbk"),
            "shot.png": b"\x89PNG\r\n\x1a\n" + bytes(30),
        }
    )
    outside = laptop.write("outside.md", "Never send this.")
    links = {"CLAUDE.md": "docs/AGENT.md", ".claude/rules": "../shared/rules", "GEMINI.md": outside}
    laptop.write(shop / laptop.write(shop / ".gitignore", "mine.md").read_text(), "Nor this.")
    links |= {"QWEN.md": "mine.md", "loop/CLAUDE.md": "CLAUDE.md"}
    for link, target in {**links, "web/AGENTS.md": "../shared/web.md"}.items():
        (shop / link).parent.mkdir(exist_ok=True)
        (shop / link).symlink_to(target)
    printed = laptop.mori("ingest", ".", "--preview", folder=shop).stdout
    assert "cn/AGENTS.md: 1 section; not UTF-8, so read as windows-1252" in printed
    assert "shot.png: skipped; an image cannot be redacted" in printed
    assert "no encoding" in laptop.mori("ingest", ".", "--encoding=x", folder=shop, status=1).stderr
    laptop.mori("ingest", ".", "--encoding", "gbk", folder=shop)
    items = server.client("rita", "dreamer").get("/api/pending/json")["items"]
    assert {item["body"]: item["paths"] for item in items} == {
        "Use uv.": [],
        "Name every constraint.": ["db/**"],
        "Label every field.": ["web/"],
        "金额一律用分": ["cn/"],
    }
    assert (
        "the same file as CLAUDE.md" not in laptop.mori("ingest", "CLAUDE.md", folder=shop).stdout
    )
    assert "+" not in laptop.mori("ingest", "docs", folder=shop, status=None).stdout
    named = laptop.mori("ingest", ".claude/rules/sql.md", folder=shop).stdout
    assert named.startswith(".claude/rules/sql.md: skipped; already ingested")
    assert "needs a model" in laptop.mori("ingest", "shot.png", folder=shop, status=1).stdout


def test_a_limit_in_dollars_is_refused_while_there_are_no_prices(alice, provider, settings):
    def status_with(**terms):
        form = {"files": [SimpleUploadedFile("a.md", b"Hi")], "project": SHOP, **terms}
        return alice.http.post("/api/ingest/upload", form).status_code

    assert [status_with(max_cost=1), status_with(needs_prices=True), status_with()] == [
        422,
        422,
        202,
    ]
    settings.MORI_PRICE_INPUT = settings.MORI_PRICE_OUTPUT = 1
    assert status_with(max_cost=1) == 202


@pytest.mark.parametrize(
    ("after", "kinds"),
    [
        ("## Tests\n\nRun make check.\n\n### Data\n\nShare fixtures.\nNever mock.", []),
        ("## Tests\n\nRun make check.\n\n## Data\n\nShare fixtures.", ["Change"]),
        ("## Tests\n\nRun make check.\n\n## Never do\n\nShare fixtures.\nNever mock.", ["Change"]),
        ("## Tests\n\nRun make check.", ["Delete"]),
    ],
)
def test_a_removal_is_judged_by_the_text_and_not_by_how_it_is_cut(alice, reviewer, after, kinds):
    before = "## Tests\n\nRun make check.\n\n## Data\n\nShare fixtures.\nNever mock."
    ingest(alice, {"CLAUDE.md": before})
    reviewer.approve_all()
    assert [each["kind"] for each in ingest(alice, {"CLAUDE.md": after})["proposals"]] == kinds
