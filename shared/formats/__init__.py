"""Files as people bring them, turned into documents. `reading` is the way in."""
