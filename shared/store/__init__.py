"""Everything that temos keeps in SQL. Functions take a session; the caller commits."""
