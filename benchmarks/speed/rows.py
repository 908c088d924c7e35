"""What is timed, and what each figure is compared with."""

from typing import Any, NamedTuple

SIZES = SMALL, MEDIUM, LARGE = 1024, 8192, 102_400
OTHER = "the other checkout"


class Subject(NamedTuple):
    """A loop of `peers.py`, `playing.py` or `training.py`, and what it counts."""

    label: str
    loop: str
    keywords: dict[str, Any]
    unit: str = "decisions"
    is_other: bool = False  # Whether it runs on the other checkout, that of `--beside`.


def _batches(name: str, label: str, **keywords: Any) -> dict[str, Subject]:
    return {
        name: Subject(label, "playing.batch", keywords),
        f"{name} out": Subject(f"{label}, `out=`", "playing.batch", {**keywords, "out": True}),
    }


def _limit(label: str, **keywords: Any) -> Subject:
    return Subject(f"Limit, {label}", "playing.limit", keywords)


# In the order in which they run: each stands near those that it is compared with.
_OWN = {
    "rlcard": Subject("RLCard `gin-rummy`", "peers.rlcard", {}),
    "pettingzoo gin": Subject("PettingZoo `gin_rummy_v4`", "peers.pettingzoo", {}),
    "pettingzoo": Subject("Our PettingZoo loop", "playing.pettingzoo", {}),
    "sb3": Subject("`RummyVecEnv`", "playing.sb3_vector", {}),
    "sb3 ranked": Subject(
        "`RummyVecEnv` against `expert`, `ranked`",
        "playing.sb3_vector",
        {"opponent": "expert", "encoding": "ranked"},
    ),
    "gymnasium": Subject("Gymnasium vector environment", "playing.gymnasium_vector", {}),
    "opponent": Subject("Against a small MLP", "playing.against_network", {"history": False}),
    "opponent history": Subject(
        "Against a small MLP that gets `last_moves`", "playing.against_network", {"history": True}
    ),
    "openspiel": Subject("OpenSpiel `gin_rummy`", "peers.open_spiel", {}),
    **_batches("small", "`Batch`, 1,024 tables", size=SMALL),
    "history": Subject(
        "`Batch`, 1,024 tables, `history=True`", "playing.batch", {"size": SMALL, "history": True}
    ),
    "tracked": Subject("`SeatTracker`, 1,024 tables", "playing.tracked", {"size": SMALL}),
    "cards": Subject("`Batch`, 1,024 tables, `cards`", "playing.batch", {"size": SMALL, "encoding": "cards"}),
    "ranked": Subject(
        "`Batch`, 1,024 tables, `ranked`", "playing.batch", {"size": SMALL, "encoding": "ranked"}
    ),
    "cards expert": Subject(
        "`Batch`, 1,024 tables, `cards`, on `expert`'s positions",
        "playing.expert_positions",
        {"size": SMALL, "encoding": "cards"},
    ),
    "gin ranked": Subject(
        "`Batch` of Gin, 1,024 tables, `ranked`",
        "playing.batch",
        {"size": SMALL, "game": "gin", "encoding": "ranked"},
    ),
    "tracked ranked": Subject(
        "`SeatTracker`, 1,024 tables, `ranked`", "playing.tracked", {"size": SMALL, "encoding": "ranked"}
    ),
    "world": Subject("`Game.resample` in a loop", "playing.worlds", {"size": 1}, "worlds"),
    "worlds": Subject("`Batch.resample`, 1,024 tables", "playing.worlds", {"size": SMALL}, "worlds"),
    **_batches("gin", "`Batch` of Gin, 1,024 tables", size=SMALL, game="gin"),
    **_batches("large", "`Batch`, 102,400 tables", size=LARGE),
    **_batches("medium", "`Batch`, 8,192 tables", size=MEDIUM),
    **_batches("threads", "`Batch`, 8,192 tables, two threads", size=MEDIUM, threads=2),
    "small limit": _limit("1,024 tables", size=SMALL),
    "medium limit": _limit("8,192 tables", size=MEDIUM),
    "threads limit": _limit("8,192 tables, two threads", size=MEDIUM, threads=2),
    "large limit": _limit("102,400 tables", size=LARGE),
    "openspiel bots": Subject(
        "OpenSpiel's simple Gin bot against itself", "peers.open_spiel_bots", {}, "hands"
    ),
    "eval": Subject("`rummy eval expert greedy`", "playing.evaluation", {}, "hands"),
    "manipulation": Subject(
        "Manipulation's `expert-v0` at five players",
        "playing.expert_hands",
        {"game": "manipulation", "players": 5},
        "hands",
    ),
    "stock": Subject("Stock MaskablePPO over `DummyVecEnv`", "training.stock", {"batched": False}, "steps"),
    "train": Subject("`rummy train`", "training.ours", {}, "steps"),
    "stock batched": Subject(
        "Stock MaskablePPO over `RummyVecEnv`", "training.stock", {"batched": True}, "steps"
    ),
    "stock small": Subject(
        "Stock 64 \N{MULTIPLICATION SIGN} 64 MaskablePPO over `DummyVecEnv`",
        "training.stock",
        {"batched": False, "width": 64},
        "steps",
    ),
    "stock ranked": Subject(
        "Stock 64 \N{MULTIPLICATION SIGN} 64 MaskablePPO over `RummyVecEnv`, `ranked`",
        "training.stock",
        {"batched": True, "width": 64, "encoding": "ranked"},
        "steps",
    ),
}

BESIDE = (
    "small",
    "gin",
    "cards",
    "cards expert",
    "ranked",
    "gin ranked",
    "sb3 ranked",
    "manipulation",
    "train",
)
SUBJECTS: dict[str, Subject] = {}
for _name, _subject in _OWN.items():
    SUBJECTS[_name] = _subject
    if _name in BESIDE:
        SUBJECTS[f"other {_name}"] = _subject._replace(label=f"{_subject.label}, {OTHER}", is_other=True)


class Ratio(NamedTuple):
    """The rate of one subject over that of another."""

    row: str
    subject: str
    against: str
    against_label: str


RATIOS = (
    Ratio("batch", "small", "openspiel", "OpenSpiel"),
    Ratio("batch", "small out", "openspiel", "OpenSpiel"),
    Ratio("batch", "small out", "rlcard", "RLCard"),
    Ratio("batch", "small out", "small limit", "the limit"),
    Ratio("history", "history", "small", "without"),
    Ratio("last_moves", "opponent history", "opponent", "without"),
    Ratio("encodings", "cards", "small", "`plain`"),
    Ratio("encodings", "ranked", "small", "`plain`"),
    Ratio("encodings", "cards expert", "small", "`plain` in random play"),
    Ratio("encodings", "cards", "openspiel", "OpenSpiel"),
    Ratio("encodings", "ranked", "openspiel", "OpenSpiel"),
    Ratio("encodings", "gin ranked", "openspiel", "OpenSpiel"),
    Ratio("tracker", "tracked", "small", "`Batch` alone"),
    Ratio("tracker", "tracked ranked", "ranked", "`Batch` alone"),
    Ratio("worlds", "worlds", "world", "`Game.resample`"),
    Ratio("gin", "gin", "openspiel", "OpenSpiel"),
    Ratio("gin", "gin out", "openspiel", "OpenSpiel"),
    Ratio("threads", "threads", "medium", "one thread"),
    Ratio("threads", "threads out", "medium out", "one thread"),
    Ratio("threads", "threads limit", "medium limit", "one thread"),
    Ratio("pettingzoo", "pettingzoo", "openspiel", "OpenSpiel"),
    Ratio("pettingzoo", "pettingzoo", "pettingzoo gin", "PettingZoo's gin"),
    Ratio("vector", "sb3", "openspiel", "OpenSpiel"),
    Ratio("vector", "gymnasium", "openspiel", "OpenSpiel"),
    Ratio("vector", "sb3 ranked", "openspiel", "OpenSpiel"),
    Ratio("eval", "eval", "openspiel bots", "OpenSpiel's bot"),
    Ratio("training", "train", "stock", "stock over `DummyVecEnv`"),
    Ratio("training", "stock batched", "stock", "stock over `DummyVecEnv`"),
    Ratio("ranked", "stock ranked", "stock small", "the same over `DummyVecEnv`, `plain`"),
    Ratio(
        "ranked",
        "stock ranked",
        "stock",
        "the 256 \N{MULTIPLICATION SIGN} 256 one over `DummyVecEnv`, `plain`",
    ),
    # A table's outputs are the same at every size, so these are also the ratios of bytes a second.
    Ratio("scale", "large", "small", "1,024 tables"),
    Ratio("scale", "large out", "small out", "1,024 tables"),
    Ratio("scale", "large limit", "small limit", "1,024 tables"),
    *(Ratio("beside", name, f"other {name}", OTHER) for name in BESIDE),
)
ROWS = (*dict.fromkeys(ratio.row for ratio in RATIOS), "memory", "start")
