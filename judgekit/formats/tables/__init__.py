"""Table files in and out: CSV, workbooks, JSONL and Parquet. Nothing here knows what a column means."""
