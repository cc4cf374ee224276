"""Read and write CSV, workbooks, JSONL and Parquet. Nothing here knows what a column means."""
