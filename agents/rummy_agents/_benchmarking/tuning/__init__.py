"""`tune`: search each learner's settings, on equal terms."""
