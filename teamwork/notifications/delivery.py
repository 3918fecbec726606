"""One message to one channel: email through Django, and the rest through Apprise."""

import re
from typing import Any

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from mori_common.text import one_line
from mori_core.encryption import decrypt
from mori_core.errors import Invalid, Unavailable
from mori_core.runtime_settings import runtime_settings
from teamwork.models import Channel

# Of Apprise's many, those that only post a message. Others reach this machine's desktop or files.
_SERVICES = ("Slack", "Workflows", "Discord", "Mattermost", "GoogleChat", "JSON")
_NO_MENTIONS = str.maketrans("<>@[]", "‹›＠［］")  # A project's name must not page a whole channel.
_TIMEOUT = 15


def service_for(url: str) -> Any:
    import apprise

    service = None
    if not re.search(r"(?i)[?&;]template=|%74emplate", url):  # That would read a file here.
        service = apprise.Apprise.instantiate(url)
        service = service or apprise.Apprise.instantiate(_as_json_service(url))
    kind = type(service).__name__.removeprefix("Notify")
    if kind not in _SERVICES or getattr(service, "template", None):
        raise Invalid(
            "Give the webhook URL of Slack, Teams, Discord, Mattermost or Google Chat, or any"
            " http(s) URL that takes JSON."
        )
    return service


def _as_json_service(url: str) -> str:
    """Apprise takes a query as its own settings, and passes on only the names that start with -."""
    address, mark, query = re.sub(r"^http", "json", url).partition("?")
    return address + mark + "&".join(f"-{pair}" for pair in query.split("&") if pair)


def deliver(channel: Channel, subject: str, body: str) -> None:
    if channel.person_id:
        _email(channel.label, subject, body)
    elif not (url := decrypt(channel.token)):
        raise Unavailable("Its URL was stored under another MORI_SECRET_KEY. Add it again.")
    else:
        import apprise

        chat = apprise.Apprise(service_for(url))
        if not chat.notify(title=subject, body=body.translate(_NO_MENTIONS)):
            raise Unavailable("It refused the message, or could not be reached.")


def _email(address: str, subject: str, body: str) -> None:
    if not runtime_settings.MORI_SMTP_HOST:
        raise Unavailable("No mail server is set up. An admin can add one under Settings.")
    server = EmailBackend(
        host=runtime_settings.MORI_SMTP_HOST,
        port=runtime_settings.MORI_SMTP_PORT,
        username=runtime_settings.MORI_SMTP_USER,
        password=runtime_settings.MORI_SMTP_PASSWORD,
        use_tls=runtime_settings.MORI_SMTP_SECURITY == "starttls",
        use_ssl=runtime_settings.MORI_SMTP_SECURITY == "tls",
        timeout=_TIMEOUT,
    )
    headers = {"Auto-Submitted": "auto-generated"}
    message = EmailMessage(
        subject, body, runtime_settings.MORI_MAIL_FROM, [address], headers=headers
    )
    try:
        server.send_messages([message])
    except (OSError, ValueError) as error:
        raise Unavailable(f"The mail server failed: {one_line(str(error), 200)}") from error
