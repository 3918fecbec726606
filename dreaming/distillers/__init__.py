"""What turns a session into findings: rules and a small judge, or a language model."""
