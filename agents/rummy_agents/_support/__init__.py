"""CSV, YAML, schemas, progress bars, figures and folders. Nothing here knows Rummy."""
