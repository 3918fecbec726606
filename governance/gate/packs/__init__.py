"""Signed packs of standards, playbooks and skills."""
