"""Going through the proposals that wait: duplicates, reversals and stale ones."""
