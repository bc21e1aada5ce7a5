"""Annotators' codes, which stand for them in every copy of a study and outside it.

A code follows from the person's first name in the study and the study's id, so two computers give
one newcomer the same code. Files that leave the lab carry only a hash of that id, and so nobody
can try names until one gives the code.
"""

import hashlib
import re
import uuid
from functools import lru_cache

_PUBLIC = "of-"
_HIDDEN = "removed:"
_LETTERS = "23456789BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so that no code is a word
_LENGTH = 8


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def number_for(text: str) -> int:
    """A 60-bit hash of the text, which is the same on every computer."""
    return int(digest(text)[:15], 16)


def public_id(study_id: str) -> str:
    """A hash of the id, which a study has in common with its copies, packs and exports."""
    return study_id if study_id.startswith(_PUBLIC) else _PUBLIC + digest(study_id)[:32]


@lru_cache(maxsize=4096)  # a merge asks for each video's many times
def video_key(identity: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_OID, identity).hex[:12]


def hidden_name(name: str) -> str:
    """A hash that stands for the name of a removed curve, which may say whom a video showed."""
    return name if re.fullmatch(f"{_HIDDEN}[0-9a-f]{{16}}", name) else _HIDDEN + digest(name)[:16]


def code_for(study_id: str, name_key: str) -> str:
    return code_from(digest(f"{study_id} {name_key}"))


def code_from(hexadecimal: str) -> str:
    number, base = int(hexadecimal[:12], 16), len(_LETTERS)
    return "A" + "".join(_LETTERS[number // base**place % base] for place in range(_LENGTH))
