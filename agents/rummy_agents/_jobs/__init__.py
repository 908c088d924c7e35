"""Jobs in processes of their own, here or on Ray, and the record of the files that each depended on."""

MOVE_LIMIT = 60  # Seconds, by default.
