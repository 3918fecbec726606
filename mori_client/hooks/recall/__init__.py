"""Tells an agent the approved memories that bear on a prompt, a failure or a file."""
