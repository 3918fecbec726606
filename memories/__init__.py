"""Projects, memories, their versions, the audit log and the search index."""

import mori_client.old_names  # noqa: F401
