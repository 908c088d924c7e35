"""The names of the files that more than one command writes or reads."""

BEST_WEIGHTS = "best.safetensors"
LAST_WEIGHTS = "last.safetensors"
START_WEIGHTS = "start.safetensors"
CURVE = "evaluations.csv"
DEALS = "deals.csv"
POSITION = "position.json"  # Where a player failed.

# What describes a folder of `train`, one run of `compare`, and a folder of `exploit`.
RUN = "run.json"
RESULT = "result.json"
EXPLOIT = "exploit.json"
