import json
import logging
import re
from datetime import UTC, datetime

from mori_common.redaction import redact
from mori_common.text import clean


class SafeFormatter(logging.Formatter):
    """Redacts every line, tracebacks too, whichever library wrote it."""

    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = re.sub(r"/setup/[\w-]+", "/setup/…", redact(clean(super().format(record))))
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        if self._as_json:
            return json.dumps(
                {"at": at, "level": record.levelname, "logger": record.name, "message": message}
            )
        return f"{at} {record.levelname} {record.name}: {message}"
