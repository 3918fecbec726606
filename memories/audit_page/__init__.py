"""The audit log as people read it. `memories.audit` writes and verifies it."""
