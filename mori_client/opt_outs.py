"""Ties an opt-out to a checkout or a folder, so that neither a new remote nor a move ends it."""

from __future__ import annotations

import os

from mori_client.config import load_config, update_config
from mori_common.home import list_folder, read_text, remove, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.checkout import Checkout
    from mori_common.types import Json

_IN_GIT = "mori-opt-out"
_FOLDERS = "opted_out_folders"


def _inode(folder: str) -> str:
    try:
        return str(os.stat(folder).st_ino)
    except OSError:
        return ""


def tie(folder: str, checkout: Checkout | None, project: str) -> None:
    """`project` is the name under which capture is off; "" unties it."""
    if checkout is None:
        folders = load_config().get(_FOLDERS, {})
        folders.pop(_inode(folder), None)
        tied = {"project": project, "names": list_folder(folder)[:20]}
        update_config(**{_FOLDERS: {**folders, _inode(folder): tied} if project else folders})
    elif not project:
        remove(os.path.join(checkout.common_dir, _IN_GIT))
    elif os.access(checkout.common_dir, os.W_OK):
        write_atomically(os.path.join(checkout.common_dir, _IN_GIT), project.encode())


def tied_to(folder: str, checkout: Checkout | None, config: Json) -> str:
    if checkout:
        return read_text(os.path.join(checkout.common_dir, _IN_GIT))
    tied = config.get(_FOLDERS, {}).get(_inode(folder)) if config.get(_FOLDERS) else None
    # A new folder may be given a deleted one's inode, but hardly its contents too.
    if tied and (not tied["names"] or {*tied["names"]} & {*list_folder(folder)}):
        return str(tied["project"])
    return ""
