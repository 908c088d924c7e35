"""The pairs that an unfinished tournament keeps in its folder."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from rummy_agents._benchmarking.meetings import Names, Pair, Terms
from rummy_agents._jobs.record import Use, changed
from rummy_agents._players.agent import spec_text
from rummy_agents._support.folders import require_empty
from rummy_env import __version__
from rummy_env._support.checks import InputError, require
from rummy_env._support.files import read_document, write_atomically

FORMAT = "rummy-env/pair"
VERSION = 1
FINISHED = "finished-pairs"


def stored_pairs(folder: Path, terms: Terms) -> dict[Names, Pair]:
    """A pair counts while its files are unchanged. Of a live player, nobody can tell."""
    if not (folder / FINISHED).is_dir():
        require_empty(folder)
    pairs, digest = {}, _digest(terms)
    for file in (folder / FINISHED).glob("[!.]*.json"):
        stored = read_document(file, FORMAT, VERSION)
        problem = f"{folder} holds another tournament, which was not finished: choose another --out"
        require(stored.get("digest") == digest, problem)
        try:
            pair = Pair(*(stored[field] for field in Pair._fields))
            names, uses = (pair.row["agent"], pair.row["opponent"]), [Use(*use) for use in pair.uses]
            are_specs = all(spec_text(terms.agents[name]) for name in names)
        except (KeyError, TypeError):
            raise InputError(f"Cannot read {file}: it is damaged. Delete it to play its pair again") from None
        if stored.get("release") == __version__ and are_specs and not changed(uses):
            pairs[names] = pair._replace(uses=uses)
    return pairs


def save_pair(terms: Terms, names: Names, pair: Pair) -> None:
    """A full disk ends no tournament: that is told when the results are written."""
    if terms.out:
        document = {"format": FORMAT, "version": VERSION, "release": __version__, "digest": _digest(terms)}
        file = terms.out / FINISHED / "{}-{}.json".format(*map(list(terms.agents).index, names))
        with suppress(OSError):
            file.parent.mkdir(exist_ok=True)
            write_atomically(file, json.dumps(document | pair._asdict()) + "\n")


def _digest(terms: Terms) -> str:
    specs = {name: spec_text(agent) for name, agent in terms.agents.items()}
    parts = specs, terms.deals, terms.rules.to_dict(), terms.seed, terms.sample
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
