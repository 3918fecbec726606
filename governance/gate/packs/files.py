"""A pack's file: JSON, with an Ed25519 signature over everything else in it. It needs no store."""

import json
import re
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from packaging.version import InvalidVersion, Version

from mori_common.encodings import decode_file
from mori_common.errors import ClientError
from mori_common.types import Json

FORMAT = 1
MAX_BYTES = 10 * 1024 * 1024
MAX_ITEMS = 500
TYPES = ("standard", "playbook", "skill")
TEXT_FIELDS = ("name", "title", "description", "body", "type")
_FIELDS = {*TEXT_FIELDS, "tags", "guards"}
_CONTEXT = b"mori-pack-v1\n"  # So that a signature made for anything else fits no pack.


def check_pack(pack: Json) -> Json:
    try:
        if pack["mori_pack"] != FORMAT:
            raise ClientError("The pack comes from a newer Mori. Upgrade first.")
        Version(pack["version"][:41])
        items = pack["items"]
        texts = [text for item in items for text in (*map(item.get, TEXT_FIELDS), *item["tags"])]
        is_sound = (
            re.fullmatch(r"[a-z0-9][a-z0-9-]{0,49}", pack["name"])
            and len(pack["version"]) <= 40
            and all(isinstance(text, str) for text in texts)
            and all(item["type"] in TYPES and item.keys() <= _FIELDS for item in items)
            and 0 < len({item["name"] for item in items}) == len(items) <= MAX_ITEMS
        )
    except (LookupError, TypeError, AttributeError, InvalidVersion):
        is_sound = False
    if not is_sound:
        raise ClientError(
            "A pack needs a lower-case name, a version such as 1.2.0, and from 1 to "
            f"{MAX_ITEMS} standards, playbooks or skills, each with a name of its own."
        )
    return pack


def read_pack(path: Path) -> Json:
    if path.stat().st_size > MAX_BYTES:
        raise ClientError(f"{path} is over {MAX_BYTES // 2**20} MiB, the limit for a pack.")
    try:
        return check_pack(json.loads(decode_file(path.read_bytes())))
    except (ValueError, RecursionError) as error:
        raise ClientError(f"{path} is not a pack: {error}") from error


def new_key() -> tuple[bytes, str]:
    """The private key as PEM, and the public one as hex."""
    key, plain = Ed25519PrivateKey.generate(), serialization.NoEncryption()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, plain)
    return pem, key.public_key().public_bytes_raw().hex()


def _signed_bytes(pack: Json) -> bytes:
    content = {name: value for name, value in pack.items() if name != "signature"}
    return _CONTEXT + json.dumps(content, sort_keys=True, separators=(",", ":")).encode()


def signed(pack: Json, pem: bytes) -> Json:
    try:
        key = serialization.load_pem_private_key(decode_file(pem).encode(), None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise ClientError("That is no unencrypted Ed25519 key. `mori pack keygen` makes one.")
    pack = {**pack, "public_key": key.public_key().public_bytes_raw().hex()}
    return {**pack, "signature": key.sign(_signed_bytes(pack)).hex()}


def signer_of(pack: Json) -> str:
    """The public key whose signature holds. Whether to trust it is the caller's question."""
    if "signature" not in pack:
        raise ClientError("The pack is not signed.")
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(pack["public_key"]))
        key.verify(bytes.fromhex(pack["signature"]), _signed_bytes(pack))
    except (InvalidSignature, ValueError, TypeError, KeyError) as error:
        raise ClientError("The pack was changed after it was signed.") from error
    return key.public_bytes_raw().hex()
