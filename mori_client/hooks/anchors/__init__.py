"""Whether the files and symbols that memories cite (their anchors) are still in the checkout."""
