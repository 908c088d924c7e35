"""What must hold between a config and its network, before a run begins."""

from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.arrays import Tensors
from rummy_agents._networks.weights import Weights
from rummy_agents._training.config import SELF, Config
from rummy_agents._training.roster import Roster
from rummy_env._support.checks import InputError, require
from rummy_env._support.memory import require_memory
from rummy_env.games import encoding_of

_COPIES = 6  # Of the weights: the network, its gradients, the optimiser's two moments, `best` and `start`.


def require_trainable(config: Config, weights: Weights, history_length: int) -> None:
    own, *others = (encoding_of(group.rules, weights.encoding) for group in config.groups)
    same_size = all(other.observation_size == own.observation_size for other in others)
    require(same_size, f"A network on the encoding {own.name} works for one table size only")
    require(own.has_true_actions or not config.imitation.steps, "A ranked network cannot imitate a teacher")
    weights.require_storable()

    rollouts = 4 * (1 + config.overlap) * config.steps_an_update * (own.observation_size + 4 * history_length)
    require_memory(rollouts, f"A rollout of {config.steps_an_update:,} steps (tables times ppo.rollout)")
    league = min(config.self_play.pool, config.steps // config.self_play.every + 1) * (SELF in config.specs)
    networks = (_COPIES + league) * sum(tensor.nbytes for tensor in weights.tensors.values())
    require_memory(rollouts + 2 * networks, "This network, with its optimiser, past versions and checkpoint,")


def starting_tensors(spec: str, config: Config, roster: Roster, ours: Weights) -> Tensors:
    agent = roster.player(spec, config.main_rules)
    if not isinstance(agent, LearnedAgent):
        raise InputError(f"start_from needs weights, and {spec} has none")
    forms = [
        (one.encoding, one.header.activation, {name: tensor.shape for name, tensor in one.tensors.items()})
        for one in (agent.weights, ours)
    ]
    require(
        forms[0] == forms[1],
        f"start_from: the network of {spec} has another kind or other widths than this config",
    )
    return agent.weights.tensors
