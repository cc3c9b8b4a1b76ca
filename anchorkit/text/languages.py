"""Language codes. They are the user's own labels, and name files in a model folder."""

import re
from collections.abc import Collection

from anchorkit.errors import InputError

_CODE = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,31}")


def checked_code(code: str) -> str:
    if not _CODE.fullmatch(code):
        raise InputError(
            f"{code!r} can't name a language. Use letters, digits and _, as in fr, swh or pt_BR."
        )
    return code


def split_pair(pair: str) -> tuple[str, str]:
    codes = pair.split("-")
    if len(codes) != 2 or codes[0].lower() == codes[1].lower():
        raise InputError(f"{pair!r} can't name a dictionary. Give two languages, as in fr-en.")
    return checked_code(codes[0]), checked_code(codes[1])


def primary_code(code: str) -> str:
    """zh, for zh_Hant or ZH."""
    return re.split("[-_]", code.lower())[0]


def two_languages(files: Collection[str], flag: str = "--text") -> tuple[str, str]:
    if len({checked_code(code).lower() for code in files}) != 2 or len(files) != 2:
        raise InputError(f"Give a file in each of two languages: {flag} fr=FILE {flag} en=FILE.")
    first, second = files
    return first, second
