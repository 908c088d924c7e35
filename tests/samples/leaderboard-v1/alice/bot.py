from pathlib import Path

CHOICE = Path(__file__).with_name("choice.txt").read_text()


def policy(observations, masks):
    return getattr(masks, CHOICE)(axis=1)
