"""The front of the spool, while it is being sent."""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import takewhile

from mori_client.hooks.spool import files, packs


class Oldest:
    """Its first events, or those of its first pack. A pack stays until all of it is dealt with."""

    def __init__(self, most: int) -> None:
        names = files.waiting()[:most]
        self.is_empty = not names
        self._pack = names[0] if names and names[0].endswith(files.PACK) else ""
        loose = takewhile(lambda name: not name.endswith(files.PACK), names)
        read = ((name, files.content_of(name)) for name in loose)
        self.contents = {name: content for name, content in read if content is not None}
        if self._pack:
            self.contents = packs.unpacked(files.content_of(self._pack) or b"")
        if self._pack and not self.contents and files.move(self._pack, "spool", "set-aside"):
            files.count_dropped(files.events_in([self._pack]))

    def discard(self, name: str) -> None:
        del self.contents[name]
        if not (self._pack and self.contents):
            files.discard(self._pack or name)

    def move(self, name: str, folder: str) -> bool:
        """False if another process has just taken it."""
        if self._pack:
            files.write(folder, name, self.contents[name])
        has_moved = bool(self._pack) or files.move(name, "spool", folder)
        self.discard(name)
        return has_moved

    def set_aside(self, name: str) -> None:
        """Keeps an event that cannot be sent now. It counts as dropped until it is tried again."""
        files.count_dropped(self.move(name, "set-aside"))
        with suppress(OSError):
            os.utime(files.path_of(name, "set-aside"))  # When it was last tried.
