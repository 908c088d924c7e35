"""Players of every encoding in watch, play and advise, which show their true moves."""

import io

import pytest
import torch
from sb3_contrib import MaskablePPO

from rummy_agents import advise, load, watch
from rummy_agents._viewing.session import PlaySession
from rummy_agents.export import save_mlp
from rummy_env import Game, Rules
from rummy_env.records import Record
from rummy_env.render._view import views_of
from rummy_env.sb3 import RummyVecEnv
from sample_games import for_both_games
from tables_to_show import Ranking


def two_melds():
    game = Game.from_position(Rules(), ["2c 3c 4c 9d 9h 9s Kd", 7], discards="5s", stock="Jh")
    game.play("draw stock")
    return game


@for_both_games
def test_a_ranked_step_is_one_question_and_one_opinion_on_its_first_true_move(rules):
    agent = Ranking()
    record = Record.from_json(watch(agent, agent, rules=rules, seed=1, show=None).to_json())
    game, starts = record.start(), []
    while not game.is_over:
        starts.append(len(game.history(0)))
        legal = game.legal_actions("ranked")
        firsts = [game.describe(action, "ranked").split(",")[0] for action in legal]
        odds = agent.probabilities(None, game.action_mask("ranked")[None])[0][legal]
        expected = dict(zip(firsts[:5], odds[:5], strict=True))
        assert record.opinions[starts[-1]].probabilities == pytest.approx(expected, abs=1e-4)
        game.play(legal[0], "ranked")
    assert Record(game).actions == record.actions
    assert sorted(record.opinions) == starts and agent.questions == len(starts) < len(record.actions)
    assert len(list(views_of(record))) == 1 + len(record.actions)


def test_advice_names_a_ranked_steps_true_moves():
    game = two_melds()
    advice = advise(game, Ranking())
    assert {advice.moves[0].move, *advice.then} == {"meld 2c 3c 4c", "meld 9d 9h 9s"}
    assert f"it goes on with: {advice.then[0]}" in str(advice)
    assert sorted(option.move for option in advice.moves) == sorted(map(game.describe, game.legal_actions()))
    assert sum(option.probability or 0 for option in advice.moves) == pytest.approx(1)
    assert advice.moves[-1] == (advice.then[0], None, None)


@pytest.mark.parametrize("followed", [True, False])
def test_hints_finish_a_ranked_step_if_it_is_followed(followed):
    def first_legal(observations, masks):
        questions.append(masks)
        return masks.argmax(axis=1)

    first_legal.encoding, questions = "ranked", []
    session = PlaySession(["greedy"], Rules(), 0, 0, first_legal)
    session.game = two_melds()
    first = session.hint()
    melds = [first.moves[0].move, *first.then]
    session.play(melds[not followed])
    assert session.hint().moves[0].move == session.hint().moves[0].move == melds[followed]
    assert len(questions) == (1 if followed else 2)


@pytest.mark.parametrize("encoding", ["cards", "ranked"])
@pytest.mark.filterwarnings("ignore:.*was not trained with")
def test_a_model_its_zip_and_its_weights_play_alike_in_every_command(encoding, rummy, monkeypatch):
    rules, tiny = Rules(max_turns=6), {"net_arch": [4]}
    env = RummyVecEnv(1, encoding=encoding)
    model = MaskablePPO("MlpPolicy", env, n_steps=64, device="cpu", seed=0, policy_kwargs=tiny)
    model.save("a.zip")
    layers = torch.nn.Sequential(model.policy.mlp_extractor.policy_net, model.policy.action_net)
    save_mlp("a.safetensors", layers, rules=rules)
    live = watch(model, "greedy", rules=rules, show=None)
    for file in ("a.zip", "a.safetensors"):
        loaded = watch(file, "greedy", rules=rules, show=None)
        assert loaded.actions == live.actions
        assert loaded.opinions[1].probabilities == pytest.approx(live.opinions[1].probabilities, abs=2e-4)
        assert advise(two_melds(), load(file)).moves[0].move == advise(two_melds(), model).moves[0].move
        assert (
            "prefers" in rummy("advise", file, "--hand", "7c 8c 9c Kd", "--discards", "2h", "--drew", "3s")[1]
        )
        monkeypatch.setattr("sys.stdin", io.StringIO("hint\nquit\n"))
        status, output, _ = rummy("play", file, "--hint", file, "--seat", "1", "--seed", "0", "--terminal")
        assert status == 0 and f"{file} discarded" in output and f"{file} prefers" in output
    assert watch(model, "greedy", rules=rules, show=None, sample=True).opinions
