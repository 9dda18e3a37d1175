"""The pages' catalogues. `python -m web.translations` brings them in line with the pages."""
