"""What the web front-end, the workers and the command line have in common."""
