"""The Celery workers: they claim work in SQL, call `shared`, and store the outcome."""
