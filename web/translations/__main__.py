from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po, write_po

from web.languages import CATALOGUES, LANGUAGES

_SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
_OPTIONS = {"**.html": {"trimmed": "true", "silent": "false"}}
_KEYWORDS = {**DEFAULT_KEYWORDS, "lazy_gettext": None}


def extracted() -> Catalog:
    """Every message of the pages."""
    messages = Catalog()
    for _, _, text, _, context in extract_from_dir(
        CATALOGUES.parent, _SOURCES, _OPTIONS, _KEYWORDS
    ):
        messages.add(text, context=context)
    return messages


def update(path: Path, messages: Catalog) -> None:
    if path.exists():
        with path.open("rb") as file:
            catalogue = read_po(file)
    else:
        catalogue = Catalog(path.stem, project="temos", fuzzy=False)
    catalogue.update(messages, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, sort_output=True, ignore_obsolete=True)


if __name__ == "__main__":
    found = extracted()
    for language in LANGUAGES.keys() - {"en"}:
        update(CATALOGUES / f"{language}.po", found)
