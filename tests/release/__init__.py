"""Makes what a release keeps as tests: its exported models, and a backup."""
