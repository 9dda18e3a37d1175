import gzip
import io
import os
import struct
import tarfile
import tracemalloc
import unicodedata
import zipfile
import zlib

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from temos.shared.core.documents import Document, Failure
from temos.shared.core.errors import Reason
from temos.shared.formats import archives, limits
from temos.shared.formats.reading import Member, is_quick, read_paths, unpack
from tests.formats.support import document, failure, read
from tests.formats.test_records import ROWS, table, workbook
from tests.support.typesetting import TYPESETTERS, zipped

ANNIF = {
    "c/1.txt": b"Cod",
    "c/1.key": b"ignored\n",
    "c/1.tsv": b'<http://example.org/cod>\tcod\n\n"<http://example.org/sea>"\tsea\n',
    "c/2.txt": b"Tax",
    "c/2.key": b"value added tax\r\n",
    "c/3.json": b'{"text": "Bank", "subjects": [{"label": "banking"}]}',
}


def tarred(files, mode="w:gz"):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return output.getvalue()


def zip_with_raw_name(raw):
    placeholder = "x" * len(raw)
    return zipped({placeholder: "Some words"}).replace(placeholder.encode(), raw)


def zeros_gzipped(mebibytes, filler=b"\0"):
    return gzip.compress(filler * (limits.MIB // len(filler))) * mebibytes


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("held_bytes", [0, limits.MIB])
def test_an_archive_is_read_in_order_and_past_a_bad_file(pack, held_bytes, monkeypatch):
    monkeypatch.setattr(archives, "_HELD_BYTES", held_bytes)
    inner = zipped({"deep.jsonl.gz": gzip.compress(b'{"id": "row", "text": "c"}')})
    files = {"b.txt": b"b", "empty.txt": b"", "in.zip": inner, "../a.txt": b"a"}
    litter = {
        "__MACOSX/._b.txt": b"\0\5",
        "d/.DS_Store": b"\0",
        "Thumbs.db": b"1",
        "~$a.docx": b"1",
    }
    data = pack(files | litter)
    found = read("all", data)
    assert [outcome.id for outcome in found] == ["all/b.txt", "all/empty.txt", "row", "all/a.txt"]
    assert found[1].reason is Reason.EMPTY
    members = list(unpack("all", io.BytesIO(data)))
    assert members[2].name == "all/in.zip/deep.jsonl.gz"
    assert [outcome for member in members for outcome in read(*member)] == found


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Žvejybos įstatymas.txt", "utf-8"),
        ("Žvejybos įstatymo pakeitimų sąrašas.txt", "cp775"),
        ("Закон за рибарството.txt", "cp866"),
        ("Règlement sur la pêche.txt", "cp850"),
        ("Rozporządzenie w sprawie połowów.txt", "cp852"),
    ],
)
def test_names_in_a_zip_from_a_mac_or_windows_are_readable(name, encoding):
    spelled = unicodedata.normalize("NFD", name) if encoding == "utf-8" else name
    data = zip_with_raw_name(f"acts\\{spelled}".encode(encoding))
    assert document("a.zip", data).id == f"a.zip/acts/{name}"


def test_a_unicode_name_beside_the_dos_one_is_preferred():
    member, name = zipfile.ZipInfo("_.txt"), "ž.txt".encode()
    member.extra = b"up" + struct.pack("<HBI", 5 + len(name), 1, zlib.crc32(b"_.txt")) + name
    assert document("a.zip", zipped({member: "x"})).id == "a.zip/ž.txt"


def test_annif_directory_form_in_a_folder_a_zip_and_a_tar(tmp_path):
    (tmp_path / "c").mkdir()
    for name, content in ANNIF.items():
        (tmp_path / name).write_bytes(content)
    for found in (read_paths([tmp_path]), read("z", zipped(ANNIF)), read("t", tarred(ANNIF))):
        assert [(d.id[-6:].lstrip("/"), d.text, d.descriptors) for d in found] == [
            ("1.txt", "Cod", ("http://example.org/cod", "http://example.org/sea")),
            ("2.txt", "Tax", ("value added tax",)),
            ("3.json", "Bank", ("banking",)),
        ]
    assert unpack("z", io.BytesIO(zipped(ANNIF))) is None


def test_a_folder_gives_paths_as_ids_even_for_names_that_are_not_utf8(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git" / "config").write_text("hidden")
    (tmp_path / "ąž.txt").write_text("one")
    (tmp_path / os.fsdecode("règlement sur la pêche.txt".encode("cp1252"))).write_text("two")
    *found, missing = read_paths([tmp_path, tmp_path / "gone.txt"])
    assert [d.id for d in found] == [f"{tmp_path}/règlement sur la pêche.txt", f"{tmp_path}/ąž.txt"]
    assert "No such file" in missing.message


def test_what_precedes_a_cut_is_kept_and_the_cut_is_reported():
    lines = b"".join(b'{"text": "%s"}\n' % os.urandom(500).hex().encode() for _ in range(100))
    rows = os.urandom(60_000).hex("\n", 100).encode()
    files = {f"{number}.txt": b"word " * 100 for number in range(9)}
    for name, data in [
        ("a.jsonl.gz", gzip.compress(lines)[:30_000]),
        ("a.csv.gz", gzip.compress(b"text\n" + rows)[:50_000]),
        ("a.tar", tarred(files, "w")[:4096]),
    ]:
        *kept, cut = read(name, data)
        assert len(kept) >= 4
        assert all(isinstance(outcome, Document) for outcome in kept)
        assert (cut.reason, "truncated" in cut.message) == (Reason.DAMAGED, True)


def test_a_locked_member_fails_for_its_password():
    data = bytearray(zipped({"a.txt": "secret"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert failure("a.zip", bytes(data)).reason is Reason.PASSWORD_PROTECTED


def test_only_text_is_quick_and_only_archives_unpack():
    assert is_quick("a.txt", b"words")
    assert is_quick("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n' * 9999)[:200])
    for name, typeset in TYPESETTERS.items():
        data = typeset("Title", ["Text"])
        assert is_quick(f"a.{name}", data) == (name == "txt")
        assert unpack(f"a.{name}", io.BytesIO(data)) is None
    assert not is_quick("a.txt", TYPESETTERS["pdf"]("Title", []))
    assert not is_quick("a.tar.gz", tarred({"a.txt": b"a"}))
    assert list(unpack("a", io.BytesIO(zipped({"b": "c"})))) == [Member("a/b", b"c")]


@pytest.fixture
def small_limits(monkeypatch):
    for name in ("UNPACKED_BYTES", "TEXT_BYTES", "FILE_BYTES"):
        monkeypatch.setattr(limits, name, 4 * limits.MIB)
    monkeypatch.setattr(limits, "ROWS", 1000)


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else {"a.txt": "x"})


BOMBS = {
    "zeros.txt.gz": lambda: zeros_gzipped(1000),
    "line.jsonl.gz": lambda: zeros_gzipped(1000, b"x"),
    "blank.csv.gz": lambda: zeros_gzipped(1000, b"\n"),
    "wide.zip": lambda: zipped({f"{n}.txt": "a" * limits.MIB for n in range(30)}),
    "many.zip": lambda: zipped({f"{n}.jsonl.gz": zeros_gzipped(3, b" ") for n in range(50)}),
    "deep.zip": lambda: nested(limits.NESTING + 1),
    "big.docx": lambda: zipped({"word/document.xml": "<a>" + " " * 30 * limits.MIB}),
    "big.xlsx": lambda: zipped({"xl/sharedStrings.xml": " " * 30 * limits.MIB}),
    "deep.html": lambda: "<div>" * 5000 + "lost",
    "deep.xml": lambda: "<a>" * 5000 + "</a>" * 5000,
    "deep.jsonl": lambda: '{"text": "a", "b": ' + "[" * 99 + "]" * 99 + "}",
    "entities.xml": lambda: (
        '<!DOCTYPE a [<!ENTITY e0 "ha">'
        + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
        + "]><a>&e10;</a>"
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_past_a_limit_a_file_is_refused_in_bounded_memory(name, small_limits):
    data = BOMBS[name]()
    tracemalloc.start()
    found = read(name, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found[-1].reason is Reason.TOO_LARGE
    assert len(found) <= 3
    assert peak < 25 * limits.MIB


@pytest.mark.parametrize("name", ["many.zip", "deep.zip"])
def test_unpacking_counts_nested_files_against_one_allowance(name, small_limits):
    *members, refusal = unpack(name, io.BytesIO(BOMBS[name]()))
    assert len(members) <= 1
    assert refusal.reason is Reason.TOO_LARGE


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("BAD_ROWS", "a.jsonl", "{}\n" * 99),
        ("BAD_ROWS", "a.csv", "id,text\n" + "1,\n" * 99),
        ("PIECES", "a.csv", "id,text\n" + "," * 99),
        ("PIECES", "a.html", "<p>a" * 99),
        ("PIECES", "a.eml", "From: a\n\n" + "a\n" * 99),
        ("JSON_VALUES", "a.json", "[" + "{}," * 99 + "{}]"),
        ("CHARACTERS", "a.txt", "word " * 99),
        ("MEMBERS", "a.zip", zipped({f"{number}.txt": "a" for number in range(99)})),
    ],
    ids=lambda value: str(value)[:10],
)
def test_too_many_of_anything_is_refused(limit, name, content, monkeypatch):
    monkeypatch.setattr(limits, limit, 20)
    found = read(name, content)
    assert len(found) <= 21
    assert (found[-1].reason, "limit of 20 " in found[-1].message) == (Reason.TOO_LARGE, True)


def test_xml_reads_no_other_file(tmp_path):
    (secret := tmp_path / "secret").write_text("classified")
    xml = f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><a>x &e;</a>'
    assert "classified" not in repr(read("a.xml", xml))


SEEDS = {
    **{f"a.{name}": write("Title", ["Ą text", "More"]) for name, write in TYPESETTERS.items()},
    "a.csv": table(ROWS).encode(),
    "a.xlsx": workbook(ROWS),
    "a.jsonl": b'{"id": "1", "text": "a\\n", "date": "1 May 2014", "subjects": [{"uri": "u"}]}\n'
    * 2,
    "a.tar": tarred(ANNIF, "w"),
    "a.zip": zipped(ANNIF),
}


@settings(max_examples=25)
@pytest.mark.parametrize("name", SEEDS)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=6))))
def test_any_damage_gives_outcomes_that_can_be_stored(name, edits):
    data = bytearray(SEEDS[name])
    for share, length, replacement in edits:
        at = int(share * len(data))
        data[at : at + length] = replacement
    found = read(name, bytes(data))
    assert found
    assert all(isinstance(outcome, Document | Failure) for outcome in found)
    # orjson refuses lone surrogates.
    assert b"\\u0000" not in orjson.dumps(found, default=list)


def test_every_sample_file_is_read_or_fails_for_its_true_reason(data, with_tesseract):
    folder = data / "other" / "formats"
    found = list(read_paths([folder]))
    assert {f.id.rpartition("/")[2]: f.reason for f in found if isinstance(f, Failure)} == {
        "52018PC0340.notice.xml.gz": Reason.UNSUPPORTED_FORMAT,
        "sparql-reply.json": Reason.UNSUPPORTED_FORMAT,
        "testPDF_no_extract_yes_accessibility_owner_user.pdf": Reason.PASSWORD_PROTECTED,
        "testPassword4Spaces.pdf": Reason.PASSWORD_PROTECTED,
        "testWORD_protected_passtika.docx": Reason.PASSWORD_PROTECTED,
    }
    assert {str(path) for path in folder.rglob("*.*")} <= {outcome.id for outcome in found}
    texts = {d.id.rpartition("/")[2]: d.text for d in found if isinstance(d, Document)}
    assert "sample Microsoft Word Document" in texts["testWORD.doc"]
    assert "zażółć gęślą jaźń" in texts["testRTFWindowsCodepage1250.rtf"]
    assert texts["lt.windows-1257.html"].split() == texts["lt.utf-16-le.txt"].split()
    assert texts["32024R0903.en.xhtml"].startswith("REGULATION (EU) 2024/903")


def test_a_folder_s_links_are_followed_and_a_broken_one_is_reported(tmp_path):
    for name in ("inbox", "store"):
        (tmp_path / name).mkdir()
    (tmp_path / "store" / "a.txt").write_text("one")
    for link, target in ("inbox/2024", "store"), ("store/up", "inbox"), ("inbox/b.txt", "gone"):
        (tmp_path / link).symlink_to(tmp_path / target)
    broken, found = read_paths([tmp_path / "inbox"])
    assert ("No such file" in broken.message, found.text) == (True, "one")


def test_a_table_beside_a_text_of_its_name_is_not_its_subjects():
    files = {"acts.txt": "About these acts", "acts.tsv": "id\ttext\n1\tCod\n"}
    assert [(it.text, it.descriptors) for it in read("a.zip", zipped(files))] == [
        ("About these acts", ()),
        ("Cod", ()),
    ]
