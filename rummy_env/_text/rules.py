"""The rules in force, as sentences for a player who has not met the game."""

from functools import singledispatch

from rummy_env._engine.match import MAX_BLOCKED_IN_A_ROW
from rummy_env._games import spec_of
from rummy_env.rules import BaseRules, GinRules, ManipulationRules, Rules

_MELDS = "A meld is a set (three or four cards of one rank) or a run (three or more in a row of one suit)."
_LAYOFFS = "the fourth card of a set, or the next card at either end of a run"


@singledispatch
def rules_in_words(rules: BaseRules) -> list[str]:
    """Each game registers its own. Any option that changes play must change the words."""
    raise NotImplementedError(f"The rules of {rules.game} have no words")


@rules_in_words.register
def _basic(rules: Rules) -> list[str]:
    size, ace = spec_of(rules).hand_size(rules), 15 if rules.ace_high else 1
    melds = "at most one meld" if rules.one_meld_per_turn else "any number of melds"
    return [
        f"Rummy for {rules.players} players, who are each dealt {size} of 52 cards.",
        _MELDS,
        _ace(rules.ace_high),
        f"In a turn you draw from the stock or take the top discard. You may then put down {melds}, and lay "
        f"off any number of cards on anyone's melds: {_LAYOFFS}. Last you discard, but not a card that you "
        "took from the discards in this turn.",
        *["You may lay off only once you have put down a meld in this hand."] * rules.meld_before_layoff,
        "A draw from an empty stock first makes a new one of all discards but the top one, "
        + ("shuffled." if rules.recycle == "shuffle" else "turned over so that the oldest comes first."),
        "The first player to have no card left wins the hand. The last card "
        + ("must be a discard." if rules.must_discard else "may go by a meld, a lay-off or the discard."),
        f"Each other player pays the winner for all cards still in hand: an ace {ace}, "
        "a face card 10, any other its number. That doubles if the winner put no card down before that turn.",
        f"After {rules.max_turns} turns in all, the hand is blocked and nobody scores.",
        _match(rules, f"someone has {rules.target_score} points"),
    ]


@rules_in_words.register
def _gin(rules: GinRules) -> list[str]:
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
        "Gin Rummy for 2 players, who are each dealt 10 of 52 cards.",
        f"{_MELDS} {_ace(False)}",
        "Deadwood is the value of your unmelded cards: an ace 1, a face card 10, any other its number.",
        "The first upcard is offered to each player, who takes it or passes. If both pass, the first draws "
        "from the stock.",
        "In a turn you draw from the stock or take the top discard. Then you discard, but not the card that "
        "you took from the discards.",
        f"After the draw you may knock, if a discard can bring your deadwood down to {limit} or less. "
        "You then discard, put your melds down one by one, and pass. What you do not put down is deadwood.",
        f"The defender then puts down melds, lays off on the knocker's ({_LAYOFFS}), and passes.",
        "A knock with no deadwood is gin. It allows no lay-offs, and scores the defender's deadwood plus "
        f"{rules.gin_bonus}. Otherwise the knocker scores the difference in deadwood; but a defender who "
        f"has as little or less scores it, plus {rules.undercut_bonus}.",
        *["A hand whose first upcard is a spade counts double."] * rules.spades_double,
        "The hand is blocked, and nobody scores, when a discard without a knock leaves two cards in the "
        f"stock, or after {rules.max_turns} turns in all.",
        *[hollywood] * rules.hollywood,
        *[closing] * bool(rules.target_score),
        _match(rules, "all three games are closed" if rules.hollywood else "the game is closed"),
    ]


@rules_in_words.register
def _manipulation(rules: ManipulationRules) -> list[str]:
    cards = "52 cards and a joker" if rules.players == 2 else "two decks of 52 cards and two jokers"
    closing = (
        f"When a hand's winner reaches {rules.target_score}, each other player pays {rules.game_bonus} more, "
        f"twice if they never scored. Then everyone collects {rules.box_bonus} from each other player for "
        "each hand won."
    )
    return [
        f"Manipulation for {rules.players} players, who are each dealt 10 of {cards}. Nobody discards.",
        f"{_MELDS} The cards of a set differ in suit. {_ace(rules.ace_high)}",
        "A turn starts with a draw from the stock. Then play, or draw again. After the second draw, play or "
        "draw a third card, which ends the turn.",
        "To play is to add cards from your hand to the table, one at a time, and then to end the turn. All "
        "cards on the table may be rearranged freely, but at the end they must all be in melds.",
        "A joker may be any card. After the end of the turn you name it, and it then stays that card. Once "
        "the real card is on the table, the joker is free: it must stay on the table, and is named again.",
        "When the stock is empty, you play or pass by ending the turn. If everyone passes, the hand is over.",
        "A hand counts 25 for a joker, 10 for a face card, 1 for an ace, and any other card's number. With 5 "
        "or less you may knock in place of ending the turn, which ends the hand. So does your last card.",
        "The lowest hand wins, and each other player pays it the difference. Going out adds "
        f"{rules.going_out_bonus} from each. A knocker whose count is equalled or beaten loses, and pays "
        f"{rules.undercut_bonus} more. Of equal hands, the first after the last mover wins.",
        *[closing] * bool(rules.target_score),
        _match(rules, f"someone has {rules.target_score} points", blocks_end_it=False),
    ]


def _ace(is_high: bool) -> str:
    if is_high:
        return "The ace is low or high: A-2-3 and Q-K-A are runs, but K-A-2 is not."
    return "The ace is low: A-2-3 is a run, and Q-K-A is not."


def _match(rules: BaseRules, target_reached: str, blocks_end_it: bool = True) -> str:
    if not rules.is_match:
        return "One hand is played."
    ends = [f"when {target_reached}"] * bool(rules.target_score)
    if rules.deals:
        ends.append(f"after {rules.deals} hands")
    elif blocks_end_it:
        ends.append(f"after {MAX_BLOCKED_IN_A_ROW} blocked hands in a row")
    return f"The match ends {', or '.join(ends)}. The highest total wins."
