"""Which game is this, and which position? The table, books, evaluations and `--resume` all ask here."""
