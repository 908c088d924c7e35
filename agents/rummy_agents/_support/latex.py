"""Tables for LaTeX. They are plain ASCII and need no package, so that pdfLaTeX takes them in any paper."""

import re
import unicodedata

from rummy_agents._support.text_tables import TextTable, has_figures
from rummy_env._support.checks import printable

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_FORMULAS = {
    "\N{MICRO SIGN}": r"\mu",
    "\N{MINUS SIGN}": "-",
    "\N{MULTIPLICATION SIGN}": r"\times",
    "±": r"\pm",
    "·": r"\cdot",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "∞": r"\infty",
    "→": r"\to",
    "²": "{}^2",
    "³": "{}^3",
} | {
    letter: f"\\{name}"
    for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)
}
_SIGNS = (
    {sign: f"${formula}$" for sign, formula in _FORMULAS.items()}
    | {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`'"}
    | {
        letter: f"\\{name}{{}}"
        for letter, name in zip("ßøØæÆłŁ", ("ss", "o", "O", "ae", "AE", "l", "L"), strict=True)
    }
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "\N{EN DASH}": r"\textendash{}",
        "\N{EM DASH}": r"\textemdash{}",
    }
)
# Unicode's combining accents, and LaTeX's command for each.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def latex(table: TextTable) -> str:
    """A `tabular` to `\\input`. Text stays text."""
    heading, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in table)
    columns = "".join("r" if has_figures(column) else "l" for column in zip(*table, strict=True))
    body = [r"\hline", heading, r"\hline", *rows, r"\hline"]
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}"]) + "\n"


def _cell(text: str) -> str:
    """A figure gets a true minus sign, and two hyphens do not become a dash."""
    text = "".join(map(_character, unicodedata.normalize("NFC", printable(" ".join(text.split())))))
    return re.sub(r"(?<![^ ])-(?=\d)", "$-$", re.sub("-(?=-)", "-{}", text))


def _character(character: str) -> str:
    """One that LaTeX's own fonts lack is given by its number."""
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"
