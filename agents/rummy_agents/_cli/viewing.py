"""`rummy watch`, `replay`, `play` and `advise`."""

import typer

app = typer.Typer()
