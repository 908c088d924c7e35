"""What `--worst 10` adds to `rummy eval` on 10,000 deals: the whole command's CPU time, least of three."""

import resource
import subprocess
import sys
import tempfile

CASES = ("champion-v0 expert-v0", "expert-v0 greedy-v0")
REPEATS = 3


def seconds(words: str, worst: bool, deals: int = 10_000) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--deals", str(deals), *(["--worst", "10", "--out", folder] if worst else [])]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "rummy_agents", "eval", *words.split(), *options]
        subprocess.run(command, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    print("| `rummy eval` | Alone | With `--worst 10` | Added |\n|---|---|---|---|")
    for words in sys.argv[1:] or CASES:
        seconds(words, True, 10)  # It may have to compile.
        runs = [(seconds(words, False), seconds(words, True)) for _ in range(REPEATS)]
        alone, both = map(min, zip(*runs, strict=True))
        print(f"| `{words}` | {alone:.2f} s | {both:.2f} s | {both / alone - 1:.0%} |", flush=True)


if __name__ == "__main__":
    main()
