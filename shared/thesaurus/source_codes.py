"""The vocabularies that library catalogues know by a code."""

from functools import lru_cache

# MARC's source codes, by a part of the vocabulary's URIs.
_CODES = {
    "//eurovoc.europa.eu/": "eurovoc",
    "/onto/yso/": "yso",
    "//zbw.eu/stw/": "stw",
    "//d-nb.info/gnd/": "gnd",
    "//id.loc.gov/authorities/subjects/": "lcsh",
    "//id.nlm.nih.gov/mesh/": "mesh",
    "//id.worldcat.org/fast/": "fast",
    "//aims.fao.org/aos/agrovoc/": "agrovoc",
    "//vocab.getty.edu/aat/": "aat",
    "//vocab.getty.edu/tgn/": "tgn",
    "//sws.geonames.org/": "geonames",
    "//id.loc.gov/authorities/genreForms/": "lcgft",
    ":au:slm:": "slm",
    ":au:ykl:": "ykl",
    "//dewey.info/": "ddc",
    "//id.oclc.org/worldcat/ddc/": "ddc",
    "//udcdata.info/": "udc",
    "//rvk.uni-regensburg.de/": "rvk",
    "/terminology/bk/": "bkl",
}
CLASSIFICATIONS = frozenset({"ykl", "ddc", "udc", "rvk", "bkl"})
DECIMAL = frozenset({"ykl", "ddc", "udc"})
"""The classifications in which a longer number lies within the class that it starts with."""
GENRES = frozenset({"lcgft", "slm"})
GAZETTEERS = frozenset({"tgn", "geonames"})


@lru_cache(maxsize=2**14)
def source_code(uri: str) -> str | None:
    """The code that MARC has for a concept's vocabulary, if temos knows it."""
    return next((code for part, code in _CODES.items() if part in uri), None)
