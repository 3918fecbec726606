"""Screenshots in a transcript: most of its size, and nothing that can be read or redacted."""

import re

# A whole JSON string of base64, alone or as a data URL.
_IMAGE = re.compile(rb'(?<!\\)"(?:data:[\w.+/-]{1,60};base64,)?[A-Za-z0-9+/]{2000}[A-Za-z0-9+/=]*"')


def without_images(json_text: bytes) -> bytes:
    return _IMAGE.sub(b'""', json_text)
