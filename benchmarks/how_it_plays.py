"""The counts of "How it plays" in docs/results/agents.md: `python -m benchmarks.how_it_plays --game gin`."""

from collections import Counter
from typing import Any

import typer

from rummy_agents import load
from rummy_env import Game, make_rules

FIRST_SEED = 2027


def count_hand(game: Game, players: list[Any], seat: int) -> Counter[str]:
    """Plays the hand out, and counts what the player in `seat` did. A turn is at most one chance."""
    counts: Counter[str] = Counter(hands=1)
    turns_to_meld, turns_to_knock, first_meld = [], set(), None
    while not game.is_over:
        action = players[game.player].act(game)
        if game.player == seat:
            move, legal = game.actions[action], {game.actions[other].verb for other in game.legal_actions()}
            counts["draws"] += move.verb == "draw"
            counts["upcards"] += str(move) == "draw discard"
            counts["knocks"] += move.verb == "knock"
            if move.verb == "play":
                counts["cards played"] += 1
                counts["cards played late"] += not game.stock
            if "knock" in legal:
                turns_to_knock.add(game.turn)
            if "meld" in legal:
                turns_to_meld.append(game.turn)
            if move.verb == "meld" and first_meld is None:
                first_meld = game.turn
        game.play(action)

    points, result = game.hand_points[seat], game.details.get("Result", "").lower()
    ending = next((word for word in ("rummy", "undercut", "gin") if word in result), "other")
    outcome = "won" if points > 0 else "lost" if points < 0 else "blocked"
    counts.update({outcome: 1, f"{outcome} by {ending}": 1, f"points {outcome}": abs(points)})
    counts.update({"stock emptied": not game.stock, "ended blocked": game.is_blocked})
    counts["chances to knock"] = len(turns_to_knock)
    counts["could meld"] = bool(turns_to_meld)
    counts["melded at once"] = bool(turns_to_meld) and first_meld == turns_to_meld[0]
    return counts


def count_hands(agent: str, opponent: str, game: str, hands: int) -> Counter[str]:
    """The agent starts every other hand."""
    rules, counts = make_rules(game), Counter[str]()
    players = [load(agent, rules), load(opponent, rules)]
    for hand in range(hands):
        seat = hand % 2
        counts.update(count_hand(Game(rules, FIRST_SEED + hand), players[::-1] if seat else players, seat))
    return counts


def main(agent: str = "champion", opponent: str = "expert", game: str = "rummy", hands: int = 1000) -> None:
    counts = count_hands(agent, opponent, game, hands)
    shares = {"Hands won": ("won", "hands")}
    if game != "manipulation":
        shares["Draws that took the upcard"] = "upcards", "draws"
    if game == "manipulation":
        shares["Hands in which the stock ran out"] = "stock emptied", "hands"
        shares["Cards that it played only after that"] = "cards played late", "cards played"
        shares["Hands that ended blocked"] = "ended blocked", "hands"
    elif game == "gin":
        shares["Chances to knock that it took"] = "knocks", "chances to knock"
        shares["Knocks that were gin"] = "won by gin", "knocks"
        shares["Knocks that were undercut"] = "lost by undercut", "knocks"
        shares["Wins that were undercuts"] = "won by undercut", "won"
    else:
        shares["First melds put down at the first chance"] = "melded at once", "could meld"
        shares["Wins that went rummy"] = "won by rummy", "won"
    for label, (part, whole) in shares.items():
        print(f"| {label} | {counts[part]:,} of {counts[whole]:,} |")
    for label, outcome in (("Points of an average win", "won"), ("Points of an average loss", "lost")):
        print(f"| {label} | {counts[f'points {outcome}'] / max(counts[outcome], 1):.0f} |")


if __name__ == "__main__":
    typer.run(main)
