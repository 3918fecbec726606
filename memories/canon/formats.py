"""A playbook's body is read by a program, so it must parse before it is stored."""

from memories.models import MemoryType
from mori_common.errors import ClientError
from mori_common.playbooks.parsing import parse_playbook
from mori_core.errors import Invalid


def validate_body(memory_type: str, body: str) -> None:
    try:
        summary_of(memory_type, body)
    except ClientError as error:
        raise Invalid(str(error)) from error


def summary_of(memory_type: str, body: str) -> str:
    """The body as a brief tells it."""
    return str(parse_playbook(body)) if memory_type == MemoryType.PLAYBOOK else body
