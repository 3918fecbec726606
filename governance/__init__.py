"""Who may do what, and the review through which everything reaches canon."""
