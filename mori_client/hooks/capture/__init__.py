"""From what a harness reports to redacted events."""
