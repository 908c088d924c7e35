"""The same as `rummy train`: try `python train.py quick`."""

import sys

from rummy_agents._cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
