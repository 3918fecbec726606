class ClientError(Exception):
    """An expected failure. Its message names the cause and is shown without a traceback."""


def explain(error: Exception) -> str:
    """An error's message, without the `[Errno 2]` of a file error."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
