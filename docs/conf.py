"""The site that `make docs` builds. Any warning fails the build, and nothing is fetched from a network."""

import re
import sys
from pathlib import Path

from sphinx.application import Sphinx

import rummy_env

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS / "_site"))

from api_page import with_api  # noqa: E402
from commands_page import commands  # noqa: E402

project = "rummy-env"
copyright = "The rummy-env contributors"
release = rummy_env.__version__

extensions = ["myst_parser", "sphinx_copybutton"]
exclude_patterns = ["_build", "_site"]
myst_heading_anchors = 4
smartquotes = False  # It would make a dash of the two hyphens of an option.
add_module_names = False
maximum_signature_line_length = 80
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"rummy-env {release}"
html_static_path = ["_site/style.css"]
html_css_files = ["style.css"]
html_copy_source = False
html_search_scorer = str(DOCS / "_site" / "scorer.js")


def with_sidebar(index: str) -> str:
    """The sidebar has the parts of the index, and in each the pages that begin the rows of its tables."""
    for part in index.split("\n## ")[1:]:
        if pages := re.findall(r"^\| \[[^]]+\]\(([\w/-]+)\.md\)", part, re.MULTILINE):
            lines = ["```{toctree}", ":hidden:", f":caption: {part.splitlines()[0]}", *pages, "```"]
            index += "\n" + "\n".join(lines) + "\n"
    return index


def changelog(_: str) -> str:
    return (DOCS.parent / "CHANGELOG.md").read_text("utf-8").replace("](docs/", "](")


GENERATED = {
    "index": with_sidebar,
    "changelog": changelog,
    "commands": lambda page: page + commands(),
    "api": with_api,
}


def complete_page(app: Sphinx, name: str, source: list[str]) -> None:
    if name in GENERATED:
        source[0] = GENERATED[name](source[0])


def setup(app: Sphinx) -> None:
    app.connect("source-read", complete_page)
