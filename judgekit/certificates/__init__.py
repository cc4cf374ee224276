"""Issue, seal, check, withdraw and load certificates. Loading imports no pandas and opens no database."""
