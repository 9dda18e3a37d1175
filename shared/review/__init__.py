"""An indexer's review of what a model suggested."""
