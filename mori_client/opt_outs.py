"""Ties an opt-out to a checkout or a folder, so that neither a new remote nor a move ends it."""

from __future__ import annotations

import os

from mori_common.home import read_text, remove, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.checkout import Checkout

_NAME = ".mori-opt-out"


def tie(folder: str, checkout: Checkout | None, project: str) -> None:
    """`project` is the name under which capture is off; "" unties it."""
    place = checkout.common_dir if checkout else folder
    if not project:
        for each in (place, folder):
            remove(os.path.join(each, _NAME))
    elif os.access(place, os.W_OK):
        write_atomically(os.path.join(place, _NAME), project.encode())


def tied_to(folder: str, checkout: Checkout | None = None) -> str:
    inside_git = checkout and read_text(os.path.join(checkout.common_dir, _NAME))
    return inside_git or read_text(os.path.join(folder, _NAME))
