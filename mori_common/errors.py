class ClientError(Exception):
    """An expected failure. Its message names the cause and is shown without a traceback."""


def explain(error: Exception) -> str:
    """A file's error without Python's `[Errno 2]`."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
