"""Our games in OpenSpiel. After this import, `pyspiel.load_game` knows each by its versioned name."""

from rummy_env._support.checks import require_extra

require_extra("openspiel", "rummy_env.openspiel", "pyspiel")

from rummy_env.openspiel._game import register_games  # noqa: E402
from rummy_env.openspiel._players import as_bot, as_player  # noqa: E402

__all__ = ["as_bot", "as_player"]

register_games()
