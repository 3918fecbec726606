"""What passes to the next session: handoffs and the brief."""

import mori_client.old_names  # noqa: F401
