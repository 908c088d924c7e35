"""The rules, the scores and the prompts of Gin Rummy, in words."""

from rummy_env._engine.table import Table
from rummy_env._games import words
from rummy_env._games.gin import state
from rummy_env._games.gin.deadwood import value
from rummy_env._games.gin.rules import GinRules
from rummy_env._games.one_deck.words import the_deal
from rummy_env._games.words import DRAW_PROMPT, LAYOFFS, MELDS, MINUS, Line, Prompt, Scoring, Standings


def rules_in_words(rules: GinRules) -> list[str]:
    limit = "the first upcard's value (0 for an ace)" if rules.oklahoma else rules.knock_limit
    closing = (
        f"A game closes when a player's hand scores reach {rules.target_score}. That player adds "
        f"{rules.game_bonus}, twice if the other has not scored, and both add {rules.box_bonus} "
        "for each hand won."
    )
    hollywood = (
        "Three games are scored at once: a player's first won hand counts in game 1, the second in games 1 "
        "and 2, and later ones in all three."
    )
    return [
        the_deal("Gin Rummy", rules),
        f"{MELDS} {words.ace_rule(False)}",
        "Deadwood is the value of your unmelded cards: an ace 1, a face card 10, any other its number.",
        "The first upcard is offered to each player, who takes it or passes. If both pass, the first draws "
        "from the stock.",
        "In a turn you draw from the stock or take the top discard. Then you discard, but not the card that "
        "you took from the discards.",
        f"After the draw you may knock, if a discard can bring your deadwood down to {limit} or less. "
        "You then discard, put your melds down one by one, and pass. What you do not put down is deadwood.",
        f"The defender then puts down melds, lays off on the knocker's ({LAYOFFS}), and passes.",
        "A knock with no deadwood is gin. It allows no lay-offs, and scores the defender's deadwood plus "
        f"{rules.gin_bonus}. Otherwise the knocker scores the difference in deadwood; but a defender who "
        f"has as little or less scores it, plus {rules.undercut_bonus}.",
        *["A hand whose first upcard is a spade counts double."] * rules.spades_double,
        "The hand is blocked, and nobody scores, when a discard without a knock leaves two cards in the "
        f"stock, or after {rules.max_turns} turns in all.",
        *[hollywood] * rules.hollywood,
        *[closing] * bool(rules.target_score),
        words.match_rule(rules, "all three games are closed" if rules.hollywood else "the game is closed"),
    ]


def scoring_of(rules: GinRules, before: Table, after: Table) -> Scoring:
    if after.blocked:
        why = f"after {after.turn:,} turns" if after.turn >= rules.max_turns else "at the end of the stock"
        return Scoring(f"Blocked {why}: nobody scored")
    winner = int((after.hands_won - before.hands_won).argmax())
    own, other = words.count_of(rules, after, winner), words.count_of(rules, after, 1 - winner)
    lead = f"{other.points} {MINUS} {own.points}"
    if winner != after.knocker:
        deed, terms, reason = (
            f"undercut player {1 - winner}",
            f"{lead} + {rules.undercut_bonus}",
            "the undercut",
        )
    elif own.cards:
        deed, terms, reason = "knocked and won", lead, "the knock"
    else:
        deed, terms, reason = "went gin", f"{other.points} + {rules.gin_bonus}", "gin"
    if after.doubled:
        terms, reason = words.times(terms, 2), f"{reason} under a spade upcard"

    lines: list[Line] = []
    for game in (after.game_boxes - before.game_boxes)[winner].nonzero()[0]:
        points, where = int((after.game_points - before.game_points)[winner, game]), _in_game(rules, game)
        told = (str(points), f"again{where}") if lines else (terms, f"for {reason}{where}")
        lines.append(Line(winner, points, *told))
    closed = range(before.games_closed, after.games_closed)
    boxes = [
        words.for_hands_won(
            seat, int(after.game_boxes[seat, game]), rules.box_bonus, 1, _in_game(rules, game)
        )
        for game in closed
        for seat in (winner, 1 - winner)
    ]
    if rest := words.unexplained(before, after, winner, lines + boxes):
        names = " and ".join(f"game {game + 1}" for game in closed) if rules.hollywood else "the game"
        lines.append(words.for_winning(winner, rest, rules.game_bonus, len(closed), names))
    counts = [count for count in (other, own) if count.cards]
    return Scoring(f"player {winner} {deed}", counts, lines + [box for box in boxes if box.points])


def _in_game(rules: GinRules, game: int) -> str:
    return f" in game {game + 1}" if rules.hollywood else ""


def standings(rules: GinRules, table: Table) -> Standings:
    return [
        (
            f"Game {game + 1}{', closed' * bool(game < table.games_closed)}",
            table.game_points[:, game].tolist(),
        )
        for game in range(table.games * rules.hollywood)
    ]


def prompt_for(table: Table, verbs: set[str]) -> Prompt:
    buttons = {"discard": "Discard", "knock": "Knock"}
    match table.phase:
        case state.OFFER:
            return Prompt("Your turn: take the first upcard, or pass.", {"pass": "Pass"})
        case state.DRAW_AFTER_PASSES:
            return Prompt("You have both passed the upcard: draw from the stock.", buttons)
        case state.DRAW:
            return Prompt(DRAW_PROMPT, buttons)
        case state.DISCARD:
            knock = ", or knock to end the hand" * ("knock" in verbs)
            return Prompt(f"Select a card and discard it{knock}.", buttons)
        case state.KNOCK_DISCARD:
            text, buttons = "You knocked. Discard, and then put your melds down.", {"discard": "Discard"}
        case state.MELD:
            text, buttons = "Put your melds down.", {"meld": "Meld", "pass": "Done"}
        case _ if left := value(table.hands[table.knocker]):
            text = f"player {table.knocker} knocked with deadwood {left}. Meld and lay off what you can."
            buttons = {"meld": "Meld", "layoff": "Lay off", "pass": "Done"}
        case _:
            text = f"player {table.knocker} went gin, which allows no lay-offs. Meld what you can."
            buttons = {"meld": "Meld", "pass": "Done"}
    own = value(table.hands[table.player])
    stop = "go gin" if table.player == table.knocker and not own else f"stop with deadwood {own}"
    return Prompt(text, buttons, {"pass": stop}, lays_down=True)
