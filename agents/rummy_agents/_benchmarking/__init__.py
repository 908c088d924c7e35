"""Tasks, comparisons of learners, tournaments, best responses and plots."""
