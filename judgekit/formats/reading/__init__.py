"""The one reader: from tables and logs to items, labels and verdicts."""
