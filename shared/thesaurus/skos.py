"""Concepts from the statements of a SKOS or SKOS-XL file, in one pass.

Only terms, notes and links are kept, so memory follows the thesaurus and not its file.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable

from pyoxigraph import Literal, Quad

from temos.shared.thesaurus.concepts import (
    EUROVOC,
    UNTAGGED,
    Concept,
    Kind,
    Note,
    primary_language,
    tidy,
)
from temos.shared.thesaurus.membership import LeftOut, own_concepts

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XL = "http://www.w3.org/2008/05/skos-xl#"
TERMS = "http://purl.org/dc/terms/"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
ISO = "http://purl.org/iso25964/skos-thes#"
EUVOC = "http://publications.europa.eu/ontology/euvoc#"
DEPRECATED = "http://publications.europa.eu/resource/authority/concept-status/DEPRECATED"
YSO_PLACES = "http://www.yso.fi/onto/yso/places"

_GND = [f"{scheme}://d-nb.info/standards/elementset/gnd#" for scheme in ("http", "https")]
"""Older files have the first."""
# GND's files state only an entity's narrowest class.
_GND_PLACES = [
    namespace + name
    for namespace in _GND
    for name in (
        *("PlaceOrGeographicName", "AdministrativeUnit", "BuildingOrMemorial", "Country"),
        *("ExtraterrestrialTerritory", "FictivePlace", "MemberState", "NaturalGeographicUnit"),
        "NameOfSmallGeographicUnitLyingWithinAnotherGeographicUnit",
        *("ReligiousTerritory", "TerritorialCorporateBodyOrAdministrativeUnit", "WayBorderOrLine"),
    )
]
# The German National Library publishes GND in an ontology of its own, and not as SKOS.
_GND_ROLES = {
    **{
        f"{form}NameForThe{kind}": role
        for form, role in (("preferred", "heading"), ("variant", "alt"))
        for kind in ("SubjectHeading", "PlaceOrGeographicName")
    },
    **{f"broaderTerm{it}": "broader" for it in ("General", "Generic", "Instantial", "Partitive")},
    "relatedTerm": "related",
    "definition": "definition",
}
_TYPES = {
    **dict.fromkeys(_GND_PLACES, "place"),
    SKOS + "Concept": "concept",
    SKOS + "ConceptScheme": "scheme",
    **dict.fromkeys(
        [
            SKOS + "Collection",
            SKOS + "OrderedCollection",
            ISO + "ConceptGroup",
            ISO + "ThesaurusArray",
        ],
        "collection",
    ),
    **dict.fromkeys(
        [
            OWL + "Ontology",
            RDF + "Property",
            OWL + "ObjectProperty",
            OWL + "DatatypeProperty",
            OWL + "AnnotationProperty",
        ],
        "schema",
    ),
    EUROVOC + "schema#Domain": "domain",
    EUROVOC + "schema#MicroThesaurus": "microthesaurus",
}
_ROLES = {
    RDF + "type": "type",
    RDF + "value": "form",
    XL + "literalForm": "form",
    SKOS + "prefLabel": "preferred",
    XL + "prefLabel": "preferred",
    RDFS + "label": "name",
    SKOS + "altLabel": "alt",
    XL + "altLabel": "alt",
    SKOS + "hiddenLabel": "hidden",
    XL + "hiddenLabel": "hidden",
    SKOS + "scopeNote": "scope",
    SKOS + "definition": "definition",
    SKOS + "historyNote": "history",
    SKOS + "notation": "notation",
    SKOS + "broader": "broader",
    SKOS + "narrower": "narrower",
    SKOS + "related": "related",
    SKOS + "inScheme": "scheme",
    SKOS + "topConceptOf": "scheme",
    SKOS + "hasTopConcept": "top",
    EUVOC + "domain": "domain",
    EUVOC + "status": "status",
    OWL + "deprecated": "deprecated",
    TERMS + "isReplacedBy": "replaced",
    TERMS + "replaces": "replaces",
    RDFS + "subClassOf": "superclass",
    OWL + "equivalentClass": "superclass",
    **{
        f"{ISO}{role}{kind}": role
        for role in ("broader", "narrower")
        for kind in ("Generic", "Partitive", "Instantial")
    },
    **{f"{SKOS}{kind}Match": "match" for kind in ("exact", "close", "broad", "narrow", "related")},
    SKOS + "mappingRelation": "match",
    OWL + "sameAs": "match",
    **{namespace + name: role for namespace in _GND for name, role in _GND_ROLES.items()},
}
_INVERSES = {"narrower": "broader", "top": "scheme", "replaces": "replaced"}
_NOTES = ("scope", "definition", "history")
_TEXTS = frozenset({"preferred", "name", "alt", "hidden", "notation", *_NOTES})

Text = tuple[str, str]
"""A language tag and the words."""


class Statements:
    """What a file says of each resource, by role."""

    def __init__(self) -> None:
        self.typed: dict[str, set[str]] = defaultdict(set)
        self.links: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        # A SKOS-XL file has some 700,000 label resources, known here by the hash of their URI.
        self._texts: dict[str, dict[str, list[Text | int]]] = defaultdict(lambda: defaultdict(list))
        self._forms: dict[int, Text] = {}
        self._retired_forms: set[int] = set()
        self._instances: dict[str, list[str]] = defaultdict(list)

    def read(self, quads: Iterable[Quad]) -> None:
        for quad in quads:
            if role := _ROLES.get(quad.predicate.value):
                subject, target = quad.subject, quad.object
                if hasattr(subject, "value") and hasattr(target, "value"):
                    tag = (target.language or "") if isinstance(target, Literal) else None
                    self._add(subject.value, role, target.value, tag)

    def add(self, subject: str, predicate: str, value: str, tag: str | None) -> None:
        if role := _ROLES.get(predicate):
            self._add(subject, role, value, tag)

    def _add(self, subject: str, role: str, value: str, tag: str | None) -> None:
        """`tag` is None if the value is a resource."""
        if role == "type":
            if value in _TYPES:
                self.typed[_TYPES[value]].add(subject)
            elif value != XL + "Label":
                self._instances[value].append(subject)
        elif role == "heading":
            self.typed["concept"].add(subject)
            self._add(subject, "preferred", value, tag)
        elif role == "form":
            self._forms[hash(subject)] = (sys.intern(tag or ""), value)
        elif role in _TEXTS:
            text = hash(value) if tag is None else (sys.intern(tag), value)
            self._texts[role][subject].append(text)
        elif role in ("status", "deprecated"):
            if value == DEPRECATED or value.strip().lower() in ("true", "1"):
                self.typed["deprecated"].add(subject)
                self._retired_forms.add(hash(subject))
        elif role in _INVERSES:
            self.links[_INVERSES[role]][value].append(subject)
        else:
            self.links[role][subject].append(value)

    def infer_types(self) -> None:
        """An instance of a subclass is one of its class too."""
        subclasses = defaultdict(list)
        for subclass, classes in self.links["superclass"].items():
            for superclass in classes:
                subclasses[superclass].append(subclass)
        for root, kind in _TYPES.items():
            reached, waiting = {root}, [root]
            while waiting:
                for subclass in set(subclasses.get(waiting.pop(), ())) - reached:
                    self.typed[kind].update(self._instances.get(subclass, ()))
                    reached.add(subclass)
                    waiting.append(subclass)
        self.typed["other"].update(self.typed["place"], *self._instances.values())

    def labelled(self) -> set[str]:
        return set(self._texts["preferred"])

    def take_texts(self, role: str, uri: str) -> list[Text]:
        """Sorted, so `en` comes before `en-gb`; untagged texts and retired labels come last."""
        ranked = []
        for entry in self._texts[role].pop(uri, ()):
            text = self._forms.get(entry) if isinstance(entry, int) else entry
            if text and (words := tidy(text[1])):
                ranked.append((entry in self._retired_forms, not text[0], text[0], words))
        return [(tag, words) for _, _, tag, words in sorted(ranked)]


def skos_concepts(statements: Statements, language: str | None) -> tuple[list[Concept], LeftOut]:
    """`language` is that of the terms that have no tag."""
    statements.infer_types()
    members, left_out = own_concepts(statements.typed, statements.links, statements.labelled())
    kinds = _kinds(statements, members)
    left_out = {why: uris - kinds.keys() for why, uris in left_out.items()}
    concepts = [_concept(statements, uri, kind, language) for uri, kind in kinds.items()]
    domains = {_code(each): each.uri for each in concepts if each.kind is Kind.DOMAIN}
    for concept in concepts:
        # EuroVoc's core export ties a microthesaurus to its domain by its code alone.
        code = _code(concept)[:2] if concept.kind is Kind.MICROTHESAURUS else ""
        if code.isdigit() and code in domains and not statements.links["domain"].get(concept.uri):
            concept.groups.append(domains[code])
    return concepts, left_out


def _code(concept: Concept) -> str:
    """The digits in `04 POLITICS`, else the notation."""
    first = next(iter(concept.labels.values()), "").partition(" ")[0]
    return first if first.isdigit() else concept.notation


def _kinds(statements: Statements, concepts: set[str]) -> dict[str, Kind]:
    typed, schemes = statements.typed, statements.links["scheme"]
    domains = typed["domain"].union(
        *statements.links["domain"].values(),
        (uri for uri, held in schemes.items() if EUROVOC + "domains" in held),
    )
    concepts = concepts - domains - typed["scheme"] - typed["microthesaurus"]
    kinds = dict.fromkeys(concepts, Kind.DESCRIPTOR)
    retired = (concepts & typed["deprecated"]) | (statements.links["replaced"].keys() - domains)
    kinds |= dict.fromkeys(retired, Kind.DEPRECATED)
    kinds |= dict.fromkeys(_microthesauri(statements, concepts - retired), Kind.MICROTHESAURUS)
    return kinds | dict.fromkeys(domains, Kind.DOMAIN)


def _microthesauri(statements: Statements, descriptors: set[str]) -> set[str]:
    """The schemes that hold a part of the thesaurus, as against the whole."""
    sizes: dict[str, int] = defaultdict(int)
    placed = descriptors & statements.links["scheme"].keys()
    for uri in placed:
        for scheme in set(statements.links["scheme"][uri]):
            sizes[scheme] += 1
    schemes = statements.typed["scheme"] - {EUROVOC + "100141"}
    parts = {scheme for scheme in schemes if 0 < sizes[scheme] < 0.95 * len(placed)}
    in_domains = schemes & statements.links["domain"].keys()
    return parts | in_domains | statements.typed["microthesaurus"]


def _concept(statements: Statements, uri: str, kind: Kind, untagged: str | None) -> Concept:
    def texts(role: str) -> list[Text]:
        return [
            (sys.intern(primary_language(tag)) or untagged or UNTAGGED, words)
            for tag, words in statements.take_texts(role, uri)
        ]

    def linked(role: str) -> list[str]:
        return statements.links[role].get(uri, [])

    concept = Concept(uri, kind, broader=linked("broader"), related=linked("related"))
    concept.groups = linked("scheme") + linked("domain")
    concept.is_place = uri in statements.typed["place"] or YSO_PLACES in linked("scheme")
    concept.replaced_by = linked("replaced")
    concept.notation = next((words for _, words in texts("notation")), "")
    others = texts("alt")
    for language, words in texts("preferred"):
        if concept.labels.setdefault(language, words) != words:
            others.append((language, words))
    for language, words in texts("name"):
        concept.labels.setdefault(language, words)
    for language, words in others:
        concept.alt_labels.setdefault(language, []).append(words)
    for language, words in texts("hidden"):
        concept.hidden_labels.setdefault(language, []).append(words)
    for role in _NOTES:
        for language, words in texts(role):
            concept.notes.setdefault(language, []).append(Note(role, words))
    return concept
