"""A table as plain ASCII text."""

from rummy_env.game import Game


def render_text(game: Game, seat: int | None = None) -> str:
    """The table with all cards showing, or as `seat` sees it."""
    lines = [f"Turn {game.turn}, stock {len(game.stock)}", f"Discards: {' '.join(game.discards)}"]
    lines += [f"Meld of player {meld.owner}: {' '.join(meld.cards)}" for meld in game.melds]
    for player, score in enumerate(game.scores):
        hand = game.hand(player)
        visible = hand if seat in (None, player) else game.shown(player)
        marker = ">" if player == game.player and not game.is_over else " "
        cards = " ".join([*visible, *["??"] * (len(hand) - len(visible))])
        lines.append(f"{marker} Player {player} ({score}): {cards}")
    if moves := game.history(game.player if seat is None else seat):
        lines.append(f"Last move: player {moves[-1].player}, {moves[-1].text}")
    return "\n".join(lines)
