"""The server's half of the playbook gate, and signed packs."""
