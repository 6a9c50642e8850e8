"""How numbers are written, in prose, in outputs and in code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_SCALES = {
    **dict.fromkeys(("k", "K", "thousand"), 3),
    **dict.fromkeys(("M", "mn", "million"), 6),
    **dict.fromkeys(("B", "bn", "billion"), 9),
    "trillion": 12,
}
_MINUS = "\N{MINUS SIGN}\N{EN DASH}"
_TIMES = "\N{MULTIPLICATION SIGN}"
_THIN_SPACES = "\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_TO_ASCII = str.maketrans(f"⁰¹²³⁴⁵⁶⁷⁸⁹⁻{_MINUS}", "0123456789---")
# Beyond this power of ten, a float cannot hold the number.
_MAX_EXPONENT = 250

_NUMBER = re.compile(
    rf"""
    (?<![\w.])
    # A hyphen that follows a word or another number is no sign, as in 10-15.
    (?:(?<![%)\]-])(?P<sign>[-+{_MINUS}]))?
    (?:(?P<currency>[$€£¥₹])(?P<late_sign>[-{_MINUS}])?)?
    (?P<digits>
        (?: [1-9][0-9]{{0,2}} (?:[,{_THIN_SPACES}][0-9]{{3}}){{1,8}} (?![0-9]) | [0-9]{{1,30}} )
        (?:\.[0-9]{{1,30}})?
        | \.[0-9]{{1,30}}
    )
    (?: [eE](?P<exponent>[-+{_MINUS}]?[0-9]{{1,3}})
      | \ ?[x{_TIMES}]\ ?10 (?P<power>\^[-+{_MINUS}]?[0-9]{{1,3}} | ⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{{1,3}}) )?
    (?![0-9]|\.[0-9])
    (?: (?P<percent> [^\S\n]?\\?% | \ ?(?:percent|per\ cent|pp)\b | (?=\ percentage\ point) )
      | (?P<scale> (?:k|K|M|mn|B|bn)\b | [^\S\n](?:thousand|million|billion|trillion)\b ) )?
    """,
    re.VERBOSE,
)
# These have digits, but none of their parts is an amount.
NOT_AMOUNTS = re.compile(
    r"""
    (?<![\w.]) (?:
        [0-9]{4}-[0-9]{2}(?:-[0-9]{2}T?)? (?![0-9])      # 2015-03-01
      | [0-9]{1,4}/[0-9]{1,2}/[0-9]{1,4}                 # 1/3/2015
      | [0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?   # 14:30
      | [0-9]+(?:\.[0-9]+){2,}                           # 3.0.1
      | 0x[0-9a-fA-F]+
      | [A-Za-z]+(?:-[0-9][0-9.]*)+ (?![\w%])            # UTF-8
    )
    """,
    re.VERBOSE,
)
# A unit may follow a number directly. Any other letters make it a name, such as 2nd or 3D.
_NAME_ENDING = re.compile(r"(?!(?:x|s|ms|min|m|h|km|kg|g|[KMGT]i?B)\b)\w")


@dataclass(frozen=True)
class Written:
    """A number as it is written. `value` has its scale applied, but not its percent sign."""

    start: int
    end: int
    value: float
    # The power of ten of its last digit, and the one that a word such as "million" stands for.
    last_place: int
    scale: int
    # Its digits, without leading zeros or separators.
    digits: str
    has_decimals: bool
    has_sign: bool
    is_percent: bool
    is_money: bool


def written_numbers(text: str) -> Iterator[Written]:
    """The amounts in a text. Dates, times, versions and names with digits are passed over."""
    text = blank_out(NOT_AMOUNTS, text)
    for found in _NUMBER.finditer(text):
        if _NAME_ENDING.match(text, found.end()) and not found["percent"]:
            continue
        plain = re.sub(r"[^0-9.]", "", found["digits"])
        whole, _, decimals = plain.partition(".")
        power = (found["exponent"] or found["power"] or "0").lstrip("^").translate(_TO_ASCII)
        if abs(int(power)) > _MAX_EXPONENT:
            continue
        scale = _SCALES.get((found["scale"] or "").strip(), 0)
        sign = (found["sign"] or found["late_sign"] or "").translate(_TO_ASCII)
        yield Written(
            start=found.start(),
            end=found.end(),
            value=float(f"{sign}{plain}e{int(power) + scale}"),
            last_place=int(power) + scale - len(decimals),
            scale=scale,
            digits=(whole + decimals).lstrip("0"),
            has_decimals=bool(decimals),
            has_sign=bool(sign),
            is_percent=found["percent"] is not None,
            is_money=bool(found["currency"]),
        )


def blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match with spaces, so that everything else keeps its place."""
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
