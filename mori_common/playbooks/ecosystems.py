"""Each ecosystem's own rules for names, versions and ranges. Bad input raises ValueError."""

import re
from abc import ABC, abstractmethod
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mori_common.playbooks import semver


class Ecosystem(ABC):
    @abstractmethod
    def name(self, package: str) -> str: ...

    @abstractmethod
    def version(self, text: str) -> Any:
        """Something that sorts as the ecosystem's versions do."""

    @abstractmethod
    def allows(self, wanted: str, version: str) -> bool: ...

    @abstractmethod
    def major(self, version: str) -> tuple[int, ...]:
        """The part of a version that marks a breaking change: 1 to 2, and also 0.3 to 0.4."""

    def is_same(self, one: str, other: str) -> bool:
        """False if either is not an exact version."""
        try:
            return bool(self.version(one) == self.version(other))
        except ValueError:
            return False


class Npm(Ecosystem):
    def name(self, package: str) -> str:
        return package.lower()

    def version(self, text: str) -> semver.Version:
        return semver.parse_version(text)

    def allows(self, wanted: str, version: str) -> bool:
        return self.version(version) in semver.Range(wanted)

    def major(self, version: str) -> tuple[int, ...]:
        major, minor = self.version(version)[:2]
        return (major,) if major else (0, minor)


class PyPI(Ecosystem):
    def name(self, package: str) -> str:
        return canonicalize_name(package)

    def version(self, text: str) -> Version:
        return Version(text)

    def allows(self, wanted: str, version: str) -> bool:
        specifiers = SpecifierSet("" if re.fullmatch(r"\s*\*\s*", wanted) else wanted)
        return specifiers.contains(self.version(version), prereleases=True)

    def major(self, version: str) -> tuple[int, ...]:
        parsed = self.version(version)
        return parsed.epoch, parsed.major, 0 if parsed.major else parsed.minor


class Cargo(Npm):
    def name(self, package: str) -> str:
        return package.lower().replace("_", "-")

    def allows(self, wanted: str, version: str) -> bool:
        return super().allows(wanted.replace(",", " "), version)


class Go(Npm):
    def allows(self, wanted: str, version: str) -> bool:
        """A commit's pseudo-version is spelled as a prerelease, and must not slip past a range."""
        return semver.Range(wanted).spans(self.version(version))


class RubyGems(PyPI):
    """Its versions, such as 7.1.3.2 and 8.0.0.rc1, sort as Python's do."""

    def name(self, package: str) -> str:
        return package.lower()

    def allows(self, wanted: str, version: str) -> bool:
        """By RubyGems' operators, or else as an npm range."""
        if not re.fullmatch(r"(?:[ ,]*(?:~>|[<>!]?=|[<>]) *\d[\da-w.]*)+ *", wanted):
            release = [*self.version(version).release, 0, 0][:3]
            return Npm().allows(wanted, ".".join(map(str, release)))
        signs = {"~>": "~=", "=": "=="}
        bounds = (
            signs.get(sign, sign) + number + ".0" * (sign == "~>" and "." not in number)
            for sign, number in re.findall(r"([~<>!=]+) *([\w.]+)", wanted)
        )
        return super().allows(",".join(bounds), version)


ECOSYSTEMS: dict[str, Ecosystem] = {
    "npm": Npm(),
    "pypi": PyPI(),
    "go": Go(),
    "cargo": Cargo(),
    "rubygems": RubyGems(),
}
