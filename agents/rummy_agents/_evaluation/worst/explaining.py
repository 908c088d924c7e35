"""What the index and the replay both say about one of the worst hands, so that they agree."""

from rummy_agents._evaluation.worst.studies import Study
from rummy_agents._evaluation.worst.turning_points import BOT, TurningPoint
from rummy_agents._reviewing.whole_turns import play_in_turn, rest_of_turn
from rummy_agents._viewing.reviews import Commentary, Remark
from rummy_env._text.turns import turn_in_words
from rummy_env.game import episode_of
from rummy_env.players import as_player


def commentary_on(found: Study) -> Commentary:
    play, point, is_match = found.play, found.turning_point, found.hand.end.rules.is_match
    about = (
        f"{title_of(found)} of the evaluation. The agent is player {play.seat} in seat {play.seat}, "
        f"and {'forfeited, which counts as' if found.is_forfeit else 'netted'} {signed(play.points)}."
    )
    remarks, ending = [], ""
    if point:
        text = f"**Turning point:** player {play.seat} chose to {played_turn(found, point)}. {advice(found)}"
        remarks.append(Remark(found.step, play.seat, text, point.saved))
    elif found.is_forfeit:
        ending = f"**Forfeit:** the next move of player {play.seat} was illegal."
    first_deal = 1 if is_match else play.deal
    return Commentary(about, "", remarks, "turning point", "", ending, play.seat, first_deal)


def title_of(found: Study) -> str:
    return f"{'Match' if found.hand.end.rules.is_match else 'Deal'} {found.play.deal}"


def played_turn(found: Study, point: TurningPoint) -> str:
    game, moves = point.decision.game.copy(), []
    for action in found.record.actions[point.decision.move :]:
        moves.append(action)
        if not play_in_turn(game, action):
            break
    return turn_in_words(episode_of(point.decision.game), moves)


def advice(found: Study) -> str:
    """What would have done better, and by how much."""
    point, net = found.turning_point, found.hand.points
    if found.is_forfeit:
        return "It forfeited."
    if point is None:
        return "No single move would have saved anything." if net < 0 else "Nothing was lost."
    game = point.decision.game
    better = turn_in_words(episode_of(game), rest_of_turn(game, point.other, as_player(BOT, game.rules)))
    text = f"Had it chosen to {better}, the hand would have netted {signed(point.points)}, not {signed(net)}."
    if (own := point.points - point.saved) != net:
        text += f" With {BOT} playing on, its own move nets {signed(own)}."
    if 2 * point.saved < -net:
        text += f" So this saves only {point.saved:,} of {-net:,}, and no move saves more."
    return text


def signed(number: float, form: str = ",") -> str:
    return f"{number:{'+' if number else ''}{form}}".replace("-", "\u2212")
