"""A run folder around the learner: its config, logs, checkpoints and report."""
