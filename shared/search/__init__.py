"""Full-text search. Each host keeps its own tantivy index of a project, fed from the change log.

tantivy finds and counts the matches; the best of them are then ranked by Kamps's runs.
"""
