"""What runs on a developer's machine.

Hooks run on every tool call, and imports are most of their cost. So the modules that
a hook imports at the top use `os`, `json` and little else: no `typing`, `dataclasses` or
`pathlib`. Anything slower is imported where it is needed.
"""
