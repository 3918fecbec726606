"""`python -m benchmarks.anchors CLONE...`: stale flags over a repository's own history.

It takes the anchors that Mori would pick from the Markdown of every 150th of the last 1,500
commits, and checks them in the clone as it is now. An anchor is truly gone if it named a file or a
folder at its commit, from any folder, and names none now. Each disagreement is printed, to be read.
"""

import subprocess
import sys
from collections import Counter

from mori_client.checkout import find_checkout
from mori_client.hooks.anchors.checking import AnchorCheck
from mori_common.language.titles import anchors_in

DEPTH, STEP = 1_500, 150  # Commits.


def git(clone, *arguments):
    command = ["git", "-C", clone, *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def files_at(clone, commit):
    return git(clone, "ls-tree", "-r", "--name-only", "-z", commit).split("\0")


def names_one(anchor, files):
    return any(f"/{anchor.rstrip('/')}/" in f"/{name}/" for name in files)


def measure(clone):
    was_real = {}
    for commit in git(clone, "rev-list", "--first-parent", f"-{DEPTH}", "HEAD").split()[::-STEP]:
        files = files_at(clone, commit)
        for page in (name for name in files if name.endswith(".md")):
            for line in git(clone, "show", f"{commit}:{page}").splitlines():
                for anchor in (each for each in anchors_in(line) if not was_real.get(each)):
                    was_real[anchor] = names_one(anchor, files)
    memories = [{"id": anchor, "anchors": [anchor], "distilled": True} for anchor in was_real]
    findings = {
        each["id"]: each for each in AnchorCheck(find_checkout(clone), 600).report(memories)
    }
    now, outcomes = files_at(clone, "HEAD"), Counter()
    for anchor, is_real in was_real.items():
        finding = findings.get(anchor, {})
        said = "flagged" if finding.get("gone") else "moved" if finding.get("moved") else "let be"
        truth = "there" if names_one(anchor, now) else "gone" if is_real else "never there"
        outcomes[truth, said] += 1
        if (truth == "gone") == (said == "let be"):
            print(f"  {truth}, {said}: {anchor} {finding.get('moved', {}).get(anchor, '')}")
    counts = "; ".join(f"{truth}, {said}: {n}" for (truth, said), n in sorted(outcomes.items()))
    print(f"{len(was_real)} anchors in {clone}. {counts}")


if __name__ == "__main__":
    for path in sys.argv[1:]:
        measure(path)
