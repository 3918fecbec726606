"""Everything that comes in: sessions, their events, and documents."""

import mori_client.old_names  # noqa: F401
