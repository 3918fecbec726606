"""Stemmers and stop words from Snowball 3.2.1, unchanged, under the licence in COPYING.txt.

Hooks have only the standard library, so they cannot use the package.
"""
