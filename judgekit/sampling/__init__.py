"""Which items are dev and which holdout, which are labelled first, and the weights that follow. No I/O."""
