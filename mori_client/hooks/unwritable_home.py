"""What a session is told while Mori's folder cannot be written."""

from mori_client.hooks.session_state import save_session
from mori_client.hooks.spool.sending import unsent
from mori_common.home import failed_writes, home_path, stand_in
from mori_common.text import count
from mori_common.types import Json


def home_trouble() -> str:
    if failed_writes:
        return (
            f"{home_path()} cannot be written ({failed_writes[0].strerror}), so no event can wait."
        )
    return stand_in() and f"{home_path()} is read-only or full, so events wait in {stand_in()}."


def warning_about_home(session: Json) -> str:
    """Warns once per session, if that can be recorded, and again whenever an event is lost."""
    if session.get("knows_of_home") and not unsent:
        return ""
    save_session(session | {"knows_of_home": True})
    lost = f" {count(len(unsent), 'event')} could not be sent either, and is lost." * bool(unsent)
    return f"Mori warning: {home_trouble()}{lost} Tell the user."
