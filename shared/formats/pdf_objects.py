"""What a PDF holds besides its pages' text: pictures, drawn letters, answers and enclosed files."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pypdfium2
from pypdfium2 import raw

from temos.shared.formats.layout import Line
from temos.shared.formats.paragraphs import plain

# Shares of a page. Solid text covers about half of it.
_FULL_OF_TEXT, _SMALLEST_PICTURE = 0.15, 0.1
_PICTURE_TO_TEXT = 4
# A drawn letter has some twenty segments, and a ruled box has five.
_SEGMENTS_PER_CHARACTER, _FEWEST_SEGMENTS, _BOX_SEGMENTS = 10, 150, 6
_DEEPEST_FORM = 15
_ANSWER_SIZE = 11.0
_ANSWERED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TICK, _FAR = "☒", 1e6
_PASSWORD_FIELD = 1 << 13
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def shows_more(page: Any, lines: list[Line]) -> bool:
    """Whether the page's text is little beside its pictures, or what may be drawn letters."""
    area = page.get_width() * page.get_height()
    covered = sum([abs(line.right - line.left) * line.size for line in lines])
    if covered > _FULL_OF_TEXT * area:
        return False
    characters = sum(len(line.text) for line in lines)
    pictured, segments, shown, unseen = 0.0, 0, 0, 0
    for kind, item, scale in _objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(item)
            unseen += mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            shown += mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            pictured += scale * _scale(item)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            count = raw.FPDFPath_CountSegments(item)
            segments += count if count > _BOX_SEGMENTS else 0
    # Invisible text over a picture is what a scanner's own OCR has read.
    if lines and unseen > shown:
        return False
    least = max(_SMALLEST_PICTURE * area, _PICTURE_TO_TEXT * covered) if lines else 0
    return pictured > least or segments > _FEWEST_SEGMENTS + _SEGMENTS_PER_CHARACTER * characters


def _objects(
    holder: Any, count: Any, get: Any, scale: float = 1.0, depth: int = 0
) -> Iterator[tuple[int, Any, float]]:
    """Each object with its kind, and with the factor by which the forms around it scale areas."""
    for number in range(count(holder)):
        kind = raw.FPDFPageObj_GetType(item := get(holder, number))
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield kind, item, scale
        elif depth < _DEEPEST_FORM:
            inner = raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
            yield from _objects(item, *inner, scale * _scale(item), depth + 1)


def _scale(item: Any) -> float:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return float(abs(matrix.a * matrix.d - matrix.b * matrix.c))


def with_answers(lines: list[Line], page: Any, layer: Any, page_top: float) -> list[Line]:
    """What was typed or ticked on the page, each after the line that leads up to it."""
    answers: list[tuple[str, Any]] = []
    for annotation, kind in _annotations(page):
        is_answer = kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_WIDGET)
        if is_answer and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
            answers.append((plain(_answer(page.formenv, annotation, kind)), box))
    for text, box in answers:
        if text == _TICK:
            text = plain(f"{_TICK} {_label(layer, box, [other for _, other in answers])}")
        if text:
            top = page_top - max(box.top, box.bottom)
            # With no width, it is never taken for a line that runs on.
            answer = Line(text, box.left, box.left, top, _ANSWER_SIZE)
            before = [at for at, line in enumerate(lines, 1) if _leads_to(line, answer)]
            place = max(before, key=lambda at: (round(lines[at - 1].top / 12), at), default=0)
            lines = [*lines[:place], answer, *lines[place:]]
    return lines


def _label(layer: Any, box: Any, boxes: list[Any]) -> str:
    """The words after a box, up to the next field. A row that ends with a box has them before."""
    middle = (box.top + box.bottom) / 2
    row = [it for it in boxes if it.bottom < middle < it.top]

    def between(left: float, right: float) -> str:
        return plain(layer.get_text_bounded(left, middle - 1, right, middle + 1, errors="replace"))

    if between(max((it.right for it in row), default=box.right), _FAR):
        return between(box.right, min((it.left for it in row if it.left > box.left), default=_FAR))
    return between(max((it.right for it in row if it.left < box.left), default=-_FAR), box.left)


def _leads_to(line: Line, answer: Line) -> bool:
    is_level = line.top < answer.top + answer.size and line.left <= answer.left
    return is_level or line.top + line.size / 2 < answer.top


def _answer(form: Any, annotation: Any, kind: int) -> str:
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _text(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    if not form:
        return ""
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form.raw, annotation) & _PASSWORD_FIELD
    field_type = raw.FPDFAnnot_GetFormFieldType(form.raw, annotation)
    if field_type in _TICKED:
        return _TICK if raw.FPDFAnnot_IsChecked(form.raw, annotation) else ""
    if is_secret or field_type not in _ANSWERED:
        return ""
    return _text(partial(raw.FPDFAnnot_GetFormFieldValue, form.raw, annotation))


def _text(get: Callable[[Any, int], int]) -> str:
    buffer = ctypes.create_string_buffer(size := get(None, 0))
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _annotations(page: Any) -> Iterator[tuple[Any, int]]:
    for number in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        if annotation := raw.FPDFPage_GetAnnot(page.raw, number):
            try:
                yield annotation, raw.FPDFAnnot_GetSubtype(annotation)
            finally:
                raw.FPDFPage_CloseAnnot(annotation)


def pinned_files(pdf: Any, page: Any) -> Iterator[Any]:
    """The attachments that belong to a page."""
    for annotation, kind in _annotations(page):
        is_file = kind == raw.FPDF_ANNOT_FILEATTACHMENT
        if is_file and (file := raw.FPDFAnnot_GetFileAttachment(annotation)):
            yield pypdfium2.PdfAttachment(file, pdf)
