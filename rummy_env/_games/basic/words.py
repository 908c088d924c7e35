"""The rules, the scores and the prompts of basic Rummy, in words."""

from rummy_env._engine.table import Table
from rummy_env._games import words
from rummy_env._games.basic.rules import Rules
from rummy_env._games.basic.state import DRAW
from rummy_env._games.one_deck.words import the_deal
from rummy_env._games.words import DRAW_PROMPT, LAYOFFS, MELDS, Line, Prompt, Scoring, Standings


def rules_in_words(rules: Rules) -> list[str]:
    ace = 15 if rules.ace_high else 1
    melds = "at most one meld" if rules.one_meld_per_turn else "any number of melds"
    return [
        the_deal("Rummy", rules),
        MELDS,
        words.ace_rule(rules.ace_high),
        f"In a turn you draw from the stock or take the top discard. You may then put down {melds}, and lay "
        f"off any number of cards on anyone's melds: {LAYOFFS}. Last you discard, but not a card that you "
        "took from the discards in this turn.",
        *["You may lay off only once you have put down a meld in this hand."] * rules.meld_before_layoff,
        "A draw from an empty stock first makes a new one of all discards but the top one, "
        + ("shuffled." if rules.recycle == "shuffle" else "turned over so that the oldest comes first."),
        "The first player to have no card left wins the hand. The last card "
        + ("must be a discard." if rules.must_discard else "may go by a meld, a lay-off or the discard."),
        f"Each other player pays the winner for all cards still in hand: an ace {ace}, "
        "a face card 10, any other its number. That doubles if the winner put no card down before that turn.",
        f"After {rules.max_turns} turns in all, the hand is blocked and nobody scores.",
        words.match_rule(rules, f"someone has {rules.target_score} points"),
    ]


def scoring_of(rules: Rules, before: Table, after: Table) -> Scoring:
    if after.blocked:
        return Scoring(f"Blocked after {after.turn:,} turns: nobody scored")
    winner = int(after.player)
    counts = [words.count_of(rules, after, seat) for seat in range(rules.players) if seat != winner]
    points, left = words.gain(before, after, winner), " + ".join(str(count.points) for count in counts)
    if not after.can_go_rummy:
        return Scoring(
            f"player {winner} went out", counts, [Line(winner, points, left, "for the cards left")]
        )
    line = Line(winner, points, words.times(left, 2), "for going rummy")
    return Scoring(f"player {winner} went rummy", counts, [line])


def standings(rules: Rules, table: Table) -> Standings:
    return []


def prompt_for(table: Table, verbs: set[str]) -> Prompt:
    buttons = {"meld": "Meld", "layoff": "Lay off", "discard": "Discard"}
    if table.phase == DRAW:
        return Prompt(DRAW_PROMPT, buttons)
    if ways := " or ".join(buttons[verb].lower() for verb in ("meld", "layoff") if verb in verbs):
        return Prompt(f"Select cards to {ways}, if you like. A discard ends your turn.", buttons)
    return Prompt("Select a card and discard it to end your turn.", buttons)
