"""The client as a unit: one zipapp for teammates, and the private copy that hooks run."""

from __future__ import annotations

import compileall
import io
import marshal
import os
import shutil
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from importlib.resources import files
from importlib.util import cache_from_source, find_spec, module_from_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mori_client.config import load_config, update_config
from mori_common.errors import ClientError
from mori_common.home import home_path, make_private_folder

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_OURS = ("mori_client", "mori_common")
_LIBRARIES = ("packaging", "argcomplete", "tomlkit", "ruamel.yaml", "bs4")
_DISTRIBUTIONS = (*_LIBRARIES[:-1], "beautifulsoup4", "typing_extensions")
_SUFFIXES = (".py", ".js", ".md", ".txt", "_python-argcomplete")
_PYC_HEADER_BYTES = 16
_ZIPAPP_MAIN = b"""import sys
if sys.version_info < (3, 9):
    sys.exit("Mori's client needs Python 3.9 or later.")
if sys.version_info < (3, 10):  # Without these, a thread can be given a half-loaded module.
    from zipimport import zipimporter as loader
    loader.create_module = lambda self, spec: None
    loader.exec_module = lambda self, module: exec(self.get_code(module.__name__), vars(module))
from mori_client.main import main
sys.exit(main())
"""


def asset(*parts: str) -> Traversable:
    return files("mori_client") / "/".join(("assets", *parts))


def client_files() -> dict[str, bytes]:
    found = {"ruamel/__init__.py": b""}  # A namespace package, which a zip cannot imply.
    for package in (*_OURS, *_LIBRARIES):
        found.update(_walk(_folder_of(package), package.replace(".", "/")))
    # A lone module that bs4 needs. Its loader reads it from a folder or a zip alike.
    spec: Any = find_spec("typing_extensions")
    found["typing_extensions.py"] = spec.loader.get_data(spec.origin)
    return dict(sorted(found.items()))


def _folder_of(package: str) -> Traversable:
    """A package's folder, found without importing it: argcomplete fails to on Python 3.9."""
    if (spec := find_spec(package)) is None:
        raise ClientError(f"This copy of Mori lacks {package}. Install or download it again.")
    return files(module_from_spec(spec))


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _walk(entry, f"{prefix}/{entry.name}")
        elif entry.name.endswith(_SUFFIXES):
            yield f"{prefix}/{entry.name}", entry.read_bytes()


def _licences() -> dict[str, bytes]:
    return {
        f"licences/{package}/{file.name}": file.read_binary()
        for package in _DISTRIBUTIONS
        for file in metadata.files(package) or []
        if file.name.startswith("LICENSE")
    }


def build_zipapp() -> bytes:
    output = io.BytesIO()
    output.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in {"__main__.py": _ZIPAPP_MAIN, **client_files(), **_licences()}.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def _copy_contents() -> dict[str, bytes]:
    return {"mori.py": asset("launcher.py.txt").read_bytes(), **client_files()}


def copy_is_current() -> bool:
    folder = Path(home_path("client"))
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == data
        for name, data in _copy_contents().items()
    )


def install_copy() -> None:
    """Hooks run an unpacked, compiled copy: it starts fastest, and outlives a deleted download."""
    update_config(python=_interpreter())
    if copy_is_current():
        return
    folder, draft = Path(home_path("client")), Path(home_path(f"client.{os.getpid()}"))
    for name, data in _copy_contents().items():
        make_private_folder(str((draft / name).parent))
        (draft / name).write_bytes(data)
    for package in _OURS:
        compileall.compile_dir(str(draft / package), ddir=str(folder / package), quiet=2)
    (draft / sys.implementation.cache_tag).write_bytes(_in_one_file(draft))
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def _in_one_file(folder: Path) -> bytes:
    """For the launcher: by the name of each module that hooks use, its path and compiled code."""
    modules = {}
    for source in (path for package in _OURS for path in (folder / package).rglob("*.py")):
        path, compiled = source.relative_to(folder), Path(cache_from_source(str(source)))
        if compiled.is_file() and not {"commands", "install"}.intersection(path.parts):
            name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
            modules[name] = (str(path), compiled.read_bytes()[_PYC_HEADER_BYTES:])
    return marshal.dumps(modules)


def _interpreter() -> str:
    """The Python that hooks were first installed with, for as long as it exists."""
    if os.path.exists(wired := load_config().get("python", "")):
        return str(wired)
    # The base interpreter, since a virtual environment may be rebuilt or deleted.
    return getattr(sys, "_base_executable", "") or sys.executable


def launcher(*arguments: str) -> list[str]:
    return [_interpreter(), "-S", "-I", home_path("client", "mori.py"), *arguments]
