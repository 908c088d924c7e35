"""`rummy tasks`, `compare`, `tune`, `tournament`, `exploit` and `plot`."""

import math
from pathlib import Path
from typing import Annotated

import typer

import rummy_agents
from rummy_agents._cli.options import (
    AgentArgument,
    JsonOption,
    MoveLimitOption,
    RulesOption,
    SampleOption,
    parse_rules,
    print_result,
    working,
)
from rummy_agents._support.text_tables import aligned
from rummy_agents._support.yaml import parse_setting
from rummy_env._support.stderr import tell

app = typer.Typer()

DealsOption = Annotated[int, typer.Option(help="Deals, or matches, each played from every seat.")]
SettingsOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in seeds=10.")
]
WorkersOption = Annotated[int | None, typer.Option(help="Runs at a time; by default one a core.")]
AddressOption = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Run on this Ray cluster.")]


@app.command()
def tasks() -> None:
    """List the benchmark's tasks and suites."""
    from rummy_agents._benchmarking.suites import SUITES

    table = [["task", "rules", "reward", "opponent", "steps", "deals"]]
    for task in rummy_agents.TASKS.values():
        defaults = type(task.rules)().to_dict()
        options = [f"{key}={value}" for key, value in task.rules.to_dict().items() if value != defaults[key]]
        names = " ".join([task.rules.game, *options]), task.reward, ", ".join(map(str, task.opponents))
        table.append([task.name, *names, f"{task.steps:,}", f"{task.deals:,}"])
    suites = [["suite", "tasks"], *([name, ", ".join(members)] for name, members in SUITES.items())]
    print(aligned(table), aligned(suites), sep="\n\n")


@app.command()
def compare(
    config: Annotated[str, typer.Argument(help="A YAML file, or a shipped name such as baselines.")],
    learners: Annotated[
        list[str] | None, typer.Option("--add", metavar="MODULE:ATTRIBUTE", help="Compare this learner too.")
    ] = None,
    settings: SettingsOption = None,
    reference: Annotated[
        bool,
        typer.Option("--reference", help="Take the baselines' runs from the package, and train the rest."),
    ] = False,
    out: Annotated[Path | None, typer.Option(help="The folder; by default runs/TASK.")] = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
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
        )
    print_result(result, as_json)
    for failure in result.failures:
        tell(f"rummy: {failed_run(failure)}, failed: {failure['cause']}")
    if result.failures:
        raise typer.Exit(2)


@app.command()
def tune(
    config: Annotated[str, typer.Argument(help="A YAML file of search spaces, or the shipped baselines.")],
    settings: SettingsOption = None,
    out: Annotated[Path | None, typer.Option(help="The folder; by default runs/tune-TASK.")] = None,
    workers: WorkersOption = None,
    address: AddressOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search learners' settings, and write a config for compare. Run it again to finish what is left."""
    overrides = dict(map(parse_setting, settings or ()))
    with working(as_json):
        result = rummy_agents.tune(
            config, out, overrides=overrides, workers=workers, address=address, progress=True
        )
    print_result(result, as_json)
    for trial in (trial for trial in result.trials if trial["cause"]):
        tell("rummy: {algorithm}, trial {trial}, failed: {cause}".format(**trial))
    if len(result.winners) < len({trial["algorithm"] for trial in result.trials}):
        raise typer.Exit(2)


@app.command()
def tournament(
    agents: Annotated[list[str], typer.Argument(help="Two or more. Ratings are relative to the first.")],
    deals: DealsOption = 2000,
    fewer: Annotated[
        list[str] | None, typer.Option(metavar="AGENT=DEALS", help="Fewer deals for a slow agent.")
    ] = None,
    rules: RulesOption = None,
    seed: int = 0,
    sample: SampleOption = False,
    out: Annotated[Path | None, typer.Option(help="A new folder for CSV, JSON and a picture.")] = None,
    move_limit: MoveLimitOption = math.inf,
    as_json: JsonOption = False,
) -> None:
    """Play all against all on duplicate deals, for a cross table and ratings."""
    limits = dict(map(parse_setting, fewer or ()))
    with working(as_json):
        result = rummy_agents.tournament(
            agents,
            parse_rules(rules),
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
    agent: AgentArgument,
    steps: int = 3_000_000,
    start: Annotated[
        str | None, typer.Option(help="The agent to copy or imitate first; by default AGENT or expert.")
    ] = None,
    deals: DealsOption = 10_000,
    rules: RulesOption = None,
    seed: int = 0,
    sample: SampleOption = False,
    out: Annotated[
        Path | None, typer.Option(help="The run folder; by default a new one under runs/.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Train a best response to an agent. What it wins is a lower bound on exploitability."""
    with working(as_json):
        result = rummy_agents.exploit(
            agent,
            parse_rules(rules),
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
    runs: Annotated[list[Path], typer.Argument(help="Folders of train, exploit or compare.")],
    out: Annotated[Path, typer.Option(help="A .png, .svg or .pdf file.")] = Path("curves.png"),
    by: Annotated[str, typer.Option(help="steps or seconds.")] = "steps",
) -> None:
    """Draw the learning curves of run folders together."""
    rummy_agents.plot(runs, out, by)
    print(out)
