"""Who may do what, and the review through which everything reaches canon."""

import mori_client.old_names  # noqa: F401
