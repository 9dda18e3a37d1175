"""The parts of a document: its title, its sections by key phrase and its topics."""
