"""A user's text stays text in every kind of table."""

import shutil
import subprocess

import pytest

from rummy_agents._support.csv import csv_text
from rummy_agents._support.latex import latex
from rummy_agents._support.text_tables import aligned, html_table, markdown

COMMANDS = "a\x1b[2J\x9b1m\x07\x00\u202eb"


@pytest.mark.parametrize("form", [aligned, markdown, html_table, latex, lambda table: csv_text(table[1], [])])
def test_no_name_commands_a_terminal(form):
    assert form([["name"], [COMMANDS]]).replace("\n", "").isprintable()


def test_wide_letters_line_up():
    assert aligned([["name", "n"], ["学習", "10"]]) == "name   n\n学習  10"


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        (r"[a]_b & 5% $\input{x}$", r"{[}a{]}\_b \& 5\% \$\textbackslash{}input\{x\}\$"),
        ("#1^2~<--", r"\#1\textasciicircum{}2\textasciitilde{}\textless{}-{}-"),
        ("-1.5 to -0.5", "$-$1.5 to $-$0.5"),
        ("λ=0.9 ±Δ", r"$\lambda$=0.9 $\pm$$\Delta$"),
        ("e\u0301ß学", r"\'{e}\ss{}{[}U+5B66{]}"),
    ],
)
def test_names_in_latex(name, cell):
    assert latex([["name"], [name]]).splitlines()[4] == rf"{cell} \\"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
def test_pdflatex_takes_any_character(tmp_path):
    characters = [*map(chr, [*range(0x500), *range(0x1E00, 0x2300), 0x1F0A1, 0xDC80])]
    rows = [["".join(characters[start : start + 8]), "1"] for start in range(0, len(characters), 8)]
    (tmp_path / "table.tex").write_text(latex([["name", "n"], *rows]), "ascii")
    (tmp_path / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{table}\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-500:]
    assert "Missing character" not in (tmp_path / "paper.log").read_text("latin-1")
