"""A playbook's rules, which the server validates and the client's gate applies."""
