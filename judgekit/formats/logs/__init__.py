"""Other tools' logs and traces. Each reader gives records as items.jsonl has them. Nothing here imports pandas."""
