"""Downloads from the Publications Office of the European Union."""
