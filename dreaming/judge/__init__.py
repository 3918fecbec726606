"""The local judge: a small model of which of a user's sentences will last."""
