"""What a model is asked, and what it answers."""

from dataclasses import dataclass
from typing import Any, Literal

from dreaming.models import ModelCall
from memories.models import Project

ModelRole = Literal["advisor", "dream", "fast"]
IMAGE_TOKENS = 2_000
REPLY_CHARACTERS = 200_000


@dataclass(frozen=True)
class Question:
    purpose: str
    subject: str  # For the ledger: what is being sent.
    project: Project | None
    owner_id: int | None
    instructions: str
    material: str
    role: ModelRole = "dream"
    max_tokens: int = 2_000  # For the answer alone: thinking gets room of its own.
    schema: dict[str, Any] | None = None
    image_url: str = ""  # A data: URL.

    @property
    def text(self) -> str:
        return self.instructions + self.material


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool
    call: ModelCall
