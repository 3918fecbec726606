"""`Message` is in `teamwork`. Its default stays here, where a released migration names it."""

import uuid


def new_message_code() -> str:
    return str(uuid.uuid4())
