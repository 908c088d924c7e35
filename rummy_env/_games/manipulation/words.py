"""The rules, the scores and the prompts of Manipulation, in words."""

from rummy_env._engine.match import NOBODY
from rummy_env._engine.table import Table
from rummy_env._games import words
from rummy_env._games.manipulation.rules import ManipulationRules
from rummy_env._games.manipulation.state import DRAW, NAME
from rummy_env._games.words import MELDS, MINUS, Line, Prompt, Scoring, Standings


def rules_in_words(rules: ManipulationRules) -> list[str]:
    cards = "52 cards and a joker" if rules.players == 2 else "two decks of 52 cards and two jokers"
    closing = (
        f"When a hand's winner reaches {rules.target_score}, each other player pays {rules.game_bonus} more, "
        f"twice if they never scored. Then everyone collects {rules.box_bonus} from each other player for "
        "each hand won."
    )
    return [
        f"Manipulation for {rules.players} players, who are each dealt 10 of {cards}. Nobody discards.",
        f"{MELDS} The cards of a set differ in suit. {words.ace_rule(rules.ace_high)}",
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
        words.match_rule(rules, f"someone has {rules.target_score} points", blocks_end_it=False),
    ]


def scoring_of(rules: ManipulationRules, before: Table, after: Table) -> Scoring:
    winner, knocker, others = int(after.winner), int(after.knocker), rules.players - 1
    counts = [words.count_of(rules, after, seat) for seat in range(rules.players)]
    own = counts.pop(winner)
    left = " + ".join(str(count.points) for count in counts)
    lead = sum(count.points - own.points for count in counts)
    if own.cards:
        lines = [
            Line(
                winner, lead, f"{left} {MINUS} {words.times(str(own.points), others)}", "for the lowest hand"
            )
        ]
        counts.append(own)
    else:
        lines = [Line(winner, lead, left, "for the cards left")]

    if after.blocked:
        headline = f"Blocked: player {winner} had the lowest hand"
    elif knocker == NOBODY:
        headline, bonus = f"player {winner} went out", rules.going_out_bonus
        lines.append(Line(winner, bonus * others, words.times(str(bonus), others), "for going out"))
    elif knocker == winner:
        headline = f"player {winner} knocked and won"
    else:
        headline = f"player {winner} undercut player {knocker}"
        lines.append(Line(winner, rules.undercut_bonus, str(rules.undercut_bonus), "for the undercut"))

    boxes = []
    if rules.target_score and after.scores[winner] >= rules.target_score:
        seats = [seat for seat in range(rules.players) if after.hands_won[seat]]
        boxes = [
            words.for_hands_won(seat, int(after.hands_won[seat]), rules.box_bonus, others) for seat in seats
        ]
    if rest := words.unexplained(before, after, winner, lines + boxes):
        lines.append(
            words.for_winning(winner, rest, rules.game_bonus, others, f"the match{words.from_each(others)}")
        )
    return Scoring(headline, counts, lines[:1] + [line for line in lines[1:] + boxes if line.points])


def standings(rules: ManipulationRules, table: Table) -> Standings:
    return []


def prompt_for(table: Table, verbs: set[str]) -> Prompt:
    if table.phase == NAME:
        return Prompt("Choose the card that the joker stands for.", {})
    end = "End turn" if table.plays or table.stock_size else "Pass"
    buttons = ({} if table.plays else {"draw": "Draw"}) | {"play": "Play", "end": end, "knock": "Knock"}
    if table.phase == DRAW:
        return Prompt("Your turn: draw from the stock.", buttons)
    if not verbs & {"draw", "end"}:
        return Prompt("Some cards are in no meld yet. Play more bright ones, or take them back.", buttons)
    ways = {
        "play": "play more cards" if table.plays else "select bright cards and play them",
        "draw": "draw again" if table.draws == 1 else "draw a third card, which ends your turn",
        "end": "end your turn" if table.plays else "pass",
        "knock": "knock to end the hand",
    }
    choice = ", or ".join(way for verb, way in ways.items() if verb in verbs).capitalize()
    no_play = "No card of yours fits the table. " * ("play" not in verbs and not table.plays)
    return Prompt(f"{no_play}{choice}.", buttons, {"end": "pass"} if end == "Pass" else {})
