"""`rummy tasks`, `compare`, `tune`, `tournament`, `exploit` and `plot`."""

import math
from pathlib import Path
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import (
    AgentArgument,
    GameOption,
    JsonOption,
    MoveLimitOption,
    RulesOption,
    SampleOption,
    SeedOption,
    parse_rules,
    print_message,
    print_result,
    working,
)
from rummy_agents._support.folders import unused_path
from rummy_agents._support.text_tables import aligned
from rummy_agents._support.yaml import parse_setting
from rummy_env._support.checks import require
from rummy_env.games import changed_options

app = typer.Typer()

DealsOption = Annotated[
    int, typer.Option(help="How many deals, or matches under match rules. Each is played from every seat.")
]
SettingsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a key of the config, as in seeds=10. Repeat for more."
    ),
]
WorkersOption = Annotated[
    int | None, typer.Option(help="How many runs are made at once; by default one for each core.")
]
TimeLimitOption = Annotated[float, typer.Option(metavar="SECONDS", help="A run that takes longer fails.")]
MemoryLimitOption = Annotated[float, typer.Option(metavar="GB", help="A run that needs more memory fails.")]
AddressOption = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Make the runs on this Ray cluster.")
]


@app.command()
def tasks() -> None:
    """List the benchmark's tasks and suites."""
    from rummy_agents._benchmarking.suites import SUITES

    table = [["task", "rules", "reward", "opponent", "steps", "deals"]]
    for task in rummy_agents.TASKS.values():
        options = [f"{key}={one}" for key, one in changed_options(task.rules).items()]
        opponents = ", ".join(map(str, task.opponents)) or "self-play"
        sizes = f"{task.steps:,}", f"{task.deals:,}" if task.deals else "exact"
        table.append([task.name, " ".join([task.rules.game, *options]), task.reward, opponents, *sizes])
    suites = [["suite", "tasks"], *([name, ", ".join(members)] for name, members in SUITES.items())]
    print(aligned(table), aligned(suites), sep="\n\n")


@app.command()
def compare(
    config: Annotated[
        str, typer.Argument(help="A YAML file, or a shipped config: baselines or self-play-baselines.")
    ],
    learners: Annotated[
        list[str] | None,
        typer.Option("--add", metavar="MODULE:ATTRIBUTE", help="Compare this learner too. Repeat for more."),
    ] = None,
    settings: SettingsOption = None,
    reference: Annotated[
        bool,
        typer.Option(
            "--reference",
            help="Use the baselines' finished runs that come with the package. Train only the others.",
        ),
    ] = False,
    out: Annotated[Path | None, typer.Option(help="The folder; by default runs/TASK.")] = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
    time_limit: TimeLimitOption = math.inf,
    memory_limit: MemoryLimitOption = math.inf,
    as_json: JsonOption = False,
) -> None:
    """Train algorithms with several seeds on a task or a suite. Run it again to finish what is left."""
    from rummy_agents._benchmarking.comparing.summary import failed_run

    overrides = dict(map(parse_setting, settings or ()))
    with working(as_json):
        result = rummy_agents.compare(
            config,
            out,
            learners=learners,
            overrides=overrides,
            workers=workers,
            progress=True,
            reference=reference,
            address=address,
            time_limit=time_limit,
            memory_limit=memory_limit,
        )
    print_result(result, as_json)
    for failure in result.failures:
        print_message(f"rummy: {failed_run(failure)}, failed: {failure['cause']}")
    if result.failures:
        raise typer.Exit(2)


@app.command()
def tune(
    config: Annotated[
        str,
        typer.Argument(
            help="A YAML file with the search spaces, or a shipped one: baselines or self-play-baselines."
        ),
    ],
    settings: SettingsOption = None,
    out: Annotated[Path | None, typer.Option(help="The folder; by default runs/tune-TASK.")] = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
    time_limit: TimeLimitOption = math.inf,
    memory_limit: MemoryLimitOption = math.inf,
    as_json: JsonOption = False,
) -> None:
    """Search learners' settings, and write a config for compare. Run it again to finish what is left."""
    overrides = dict(map(parse_setting, settings or ()))
    with working(as_json):
        result = rummy_agents.tune(
            config,
            out,
            overrides=overrides,
            workers=workers,
            address=address,
            time_limit=time_limit,
            memory_limit=memory_limit,
            progress=True,
        )
    print_result(result, as_json)
    for trial in (trial for trial in result.trials if trial["cause"]):
        print_message("rummy: {algorithm}, trial {trial}, failed: {cause}".format(**trial))
    if len(result.winners) < len({trial["algorithm"] for trial in result.trials}):
        raise typer.Exit(2)


@app.command()
def tournament(
    agents: Annotated[list[str], typer.Argument(help="Two or more agents. The first one gets the rating 0.")],
    deals: DealsOption = 2000,
    fewer: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT=DEALS", help="Give a slow agent fewer deals, as in search=50."),
    ] = None,
    game: GameOption = None,
    rules: RulesOption = None,
    seed: SeedOption = 0,
    sample: SampleOption = False,
    out: Annotated[
        Path | None,
        typer.Option(
            help="A new folder for CSV, JSON and a picture. A stopped tournament continues from it."
        ),
    ] = None,
    move_limit: MoveLimitOption = math.inf,
    as_json: JsonOption = False,
) -> None:
    """Play every agent against every other on the same deals. Print a cross table and ratings."""
    limits = dict(map(parse_setting, fewer or ()))
    with working(as_json):
        result = rummy_agents.tournament(
            agents,
            parse_rules(game, rules, agents),
            deals,
            seed,
            fewer=limits,
            sample=sample,
            out=out,
            move_limit=move_limit,
            progress=True,
        )
    print_result(result, as_json)


@app.command()
def exploit(
    context: typer.Context,
    agent: AgentArgument,
    steps: Annotated[int, typer.Option(help="How many steps to train the response for.")] = 3_000_000,
    start: Annotated[
        str | None,
        typer.Option(
            help="The agent that training starts from; by default the shipped one that does best against "
            "AGENT."
        ),
    ] = None,
    deals: DealsOption = 10_000,
    game: GameOption = None,
    rules: RulesOption = None,
    seed: SeedOption = 0,
    sample: SampleOption = False,
    out: Annotated[
        Path | None, typer.Option(help="The run folder; by default a new one under runs/.")
    ] = None,
    exact: Annotated[
        bool,
        typer.Option(
            "--exact",
            help="Compute the best response exactly. The rules must be a small game of basic Rummy.",
        ),
    ] = False,
    best_moves: Annotated[
        bool,
        typer.Option(
            "--best-moves", help="With --exact: judge the agent's best moves, not its probabilities."
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure exploitability: how much a best response wins from an agent.

    By default this trains a response, which gives a lower bound. In a small game, --exact computes the value.
    """
    require(not (sample and best_moves), "Give either --sample or --best-moves")
    if exact:
        for name in ("steps", "start", "deals", "seed", "out"):
            is_given = getattr(context.get_parameter_source(name), "name", None) != "DEFAULT"
            require(not is_given, f"--exact trains nothing and plays no deals: leave out --{name}")
        with working(as_json):
            table = parse_rules(game, rules, [agent])
            found = rummy_agents.exact_exploitability(agent, table, best_moves=best_moves, progress=True)
        return print_result(found, as_json)
    with working(as_json):
        result = rummy_agents.exploit(
            agent,
            parse_rules(game, rules, [agent, start]),
            steps,
            seed,
            start=start,
            deals=deals,
            sample=sample,
            out=out,
            progress=True,
        )
    print_result(result, as_json)


@app.command()
def plot(
    runs: Annotated[list[Path], typer.Argument(help="Folders that train, exploit or compare wrote.")],
    out: Annotated[
        Path | None,
        typer.Option(help="A .png, .svg or .pdf file; by default a new curves.png or curves-N.png."),
    ] = None,
    by: Annotated[str, typer.Option(help="What the horizontal axis shows: steps or seconds.")] = "steps",
) -> None:
    """Draw the learning curves of run folders together."""
    out = out or unused_path(Path("curves.png"))
    rummy_agents.plot(runs, out, by)
    print_result(out, as_json=False)
