import json
import re

import pytest

from mori_client.gate.lockfiles import read_lockfile
from mori_common.errors import ClientError
from tests.support.services import outside_data

pytestmark = pytest.mark.no_database
EXPECTED = {("@a/b", "1.0.0"), ("react", "19.0.0"), ("react", "16.0.0")}
NPM_ENTRIES = {
    "": {"name": "app"},
    "node_modules/@a/b": {"link": True, "resolved": "packages/b"},
    "packages/b": {"version": "1.0.0"},
    "node_modules/alias": {"name": "react", "version": "19.0.0"},
    "packages/b/node_modules/react": {"version": "16.0.0"},
}
NPM_TREE = {
    "alias": {"version": "npm:react@19.0.0"},
    "@a/b": {"version": "1.0.0", "dependencies": {"react": {"version": "16.0.0"}}},
}


def pnpm(version, *keys):
    return f"lockfileVersion: {version}\npackages:\n" + "".join(
        f"  '{k}': {{dev: false}}\n" for k in keys
    )


SAMPLES = [
    ("package-lock.json", json.dumps({"lockfileVersion": 1, "dependencies": NPM_TREE}, indent=1)),
    ("Package-Lock.json", json.dumps({"lockfileVersion": 2, "packages": NPM_ENTRIES}, indent=1)),
    (
        "yarn.lock",
        (
            '# yarn lockfile v1\n\n"@a/b@^1", "@a/b@1":\n  version "1.0.0"\n  dependencies:\n   '
            ' version "9"\n"alias@npm:react@^19":\n  version "19.0.0"\nreact@16:\n  version'
            ' "16.0.0"\n'
        ),
    ),
    (
        "yarn.lock",
        (
            '__metadata:\n  version: 8\n"@a/b@workspace:b":\n  version: 1.0.0\n'
            '  resolution: "@a/b@workspace:b"\n"alias@npm:react@19":\n  version: 19.0.0\n'
            '  resolution: "react@npm:19.0.0"\n"react@patch:react@16#x":\n  version: 16.0.0\n'
            '  resolution: "react@patch:react@npm%3A16.0.0#x"\n'
        ),
    ),
    ("pnpm-lock.yaml", pnpm(5.4, "/@a/b/1.0.0_@c+d@2.0.0", "/react/19.0.0", "/react/16.0.0_abc")),
    ("pnpm-lock.yaml", pnpm("'6.0'", "/@a/b@1.0.0(@c/d@2.0.0)", "/react@19.0.0", "/react@16.0.0")),
    ("pnpm-lock.yaml", pnpm("'9.0'", "@a/b@1.0.0", "react@19.0.0", "react@16.0.0")),
]


def packages(name, data):
    return {(n, v) for n, versions in read_lockfile(name, data).packages.items() for v in versions}


@pytest.mark.parametrize(("name", "text"), SAMPLES, ids=range(len(SAMPLES)))
def test_aliases_workspaces_and_nested_copies_are_read_by_their_real_names(name, text):
    assert packages(name, text.encode()) == EXPECTED
    assert packages(name, text.replace("\n", "\r\n").encode("utf-16")) == EXPECTED


@pytest.mark.parametrize(
    ("name", "header"),
    [("uv.lock", "version = 1"), ("poetry.lock", '[metadata]\nlock-version = "2.1"')],
)
def test_python_lockfiles(name, header):
    text = f'{header}\n[[package]]\nname = "Typing_Extensions"\nversion = "4.0"'
    assert packages(name, text.encode("utf-8-sig")) == {("typing-extensions", "4.0")}


@pytest.mark.parametrize("folder", ["npm-1", "npm-3", "yarn-1", "yarn-6-mr", "pnpm-9"])
def test_real_lockfiles_match_a_second_reading_of_them(folder):
    """The expectation comes from download addresses and resolutions, which `_npm` never reads."""
    (path,) = outside_data("data", "lockfiles", folder).iterdir()
    text = path.read_text()
    name = r"((?:@[\w.-]+/)?[\w.-]+)"
    if folder == "pnpm-9":
        pairs = re.findall(rf"(?m)^  '?{name}@([^:('\s]+)'?:\n    resolution", text)
    elif folder == "yarn-6-mr":
        pairs = [
            pair[::-1] for pair in re.findall(rf'version: (\S+)\n  resolution: "{name}@', text)
        ]
    else:
        pairs = re.findall(
            rf"\.com/{name}/-/[\w.-]+?-(\d+\.\d+\.\d+[\w.-]*)\.tgz", text.replace("%2f", "/")
        )
    expected = {(package.lower(), version) for package, version in pairs}
    assert len(expected) > 20
    assert packages(path.name, text.encode()) == expected
    assert packages(path.name, text.replace("\n", "\r\n").encode("utf-8-sig")) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("package-lock.json", '{"lockfileVersion": 4}', "format, 4, is unknown"),
        ("package-lock.json", "", "Expecting value"),
        ("package-lock.json", "[]", "not shaped like"),
        ("yarn.lock", "# yarn lockfile v1\n<<<<<<< HEAD\n", "line 2"),
        ("pnpm-lock.yaml", "", "lacks 'lockfileVersion'"),
        ("bun.lockb", "", "does not know this kind"),
    ],
)
def test_an_unreadable_or_unknown_one_is_an_error_with_its_cause(name, text, cause):
    with pytest.raises(ClientError, match=cause):
        read_lockfile(name, text.encode())
