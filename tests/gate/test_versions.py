import json
import random
import subprocess

import pytest

from mori_common.playbooks.ecosystems import ECOSYSTEMS
from tests.support.services import TOOLS, program

pytestmark = pytest.mark.no_database
ORACLE = """const semver = require(process.argv[1]);
const [ranges, versions] = JSON.parse(require("fs").readFileSync(0));
console.log(JSON.stringify(ranges.map((r) => versions.map((v) => semver.satisfies(v, r)))));"""


def test_ranges_agree_with_npms_own_semver():
    library = TOOLS / "npm" / "semver" / "node_modules" / "semver"
    if not library.exists():
        pytest.skip("npm's semver is absent; .ci/install adds it")
    pick = random.Random(1).choice

    def version(parts="012", sizes=(3,)):
        numbers = [pick(parts) for _ in range(pick(sizes))]
        endings = ["", "", "", "-0", "-rc.1", "-rc.10", "-rc.2", "-alpha", "+b7"]
        return ".".join(numbers) + (pick(endings) if len(numbers) == 3 else "")

    def alternative():
        signs = ["", "=", "^", "~", "~>", ">", ">=", "<", "<=", ">= ", "^ ", "v", "<v"]
        partials = [version("001122x*", (1, 2, 3, 3)) for _ in range(2)]
        return pick(
            [
                " - ".join(partials),
                *(" ".join(pick(signs) + p for p in partials[:n]) for n in (1, 1, 2)),
            ]
        )

    ranges = [
        "",
        *(" || ".join(alternative() for _ in range(pick([1, 1, 2]))) for _ in range(1_500)),
    ]
    versions = [version() for _ in range(60)]
    command = [program("node", TOOLS / "node" / "bin"), "-e", ORACLE, library]
    expected = json.loads(
        subprocess.check_output(command, input=json.dumps([ranges, versions]), text=True)
    )
    disagreements = [
        (wanted, given, answer)
        for wanted, answers in zip(ranges, expected, strict=True)
        for given, answer in zip(versions, answers, strict=True)
        if ECOSYSTEMS["npm"].allows(wanted, given) != answer
    ]
    assert disagreements[:5] == []
    assert 0.1 < sum(map(sum, expected)) / (len(ranges) * len(versions)) < 0.9


@pytest.mark.parametrize(
    ("wanted", "version", "fits"),
    [
        ("~=4.2", "4.9", True),
        ("<5", "5.0rc1", False),
        ("==1.0", "1.0.0", True),
        (">=2", "1!0.1", True),
    ],
)
def test_python_packages_follow_pythons_rules(wanted, version, fits):
    assert ECOSYSTEMS["pypi"].allows(wanted, version) is fits
