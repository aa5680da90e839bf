"""A PDF's annotations, and its photographs, which keep their metadata inside it."""

import io
from collections.abc import Iterator

from kbpublic.guard.hidden.pictures import picture_metadata

# Links and form fields are part of the page, and a popup only shows another annotation.
_NOT_REMARKS = ("/Link", "/Widget", "/Popup")


def hidden_in_pdf(data: bytes) -> Iterator[tuple[str, str]]:
    import pypdf
    from pypdf.generic import DictionaryObject, IndirectObject, StreamObject

    reader = pypdf.PdfReader(io.BytesIO(data))
    for page in reader.pages:
        for note in (reference.get_object() for reference in page.annotations or ()):
            if isinstance(note, DictionaryObject) and note.get("/Subtype") not in _NOT_REMARKS:
                said = [note[key] for key in ("/Subtype", "/T", "/Contents", "/RC") if key in note]
                texts = (s.get_data() if isinstance(s, StreamObject) else s for s in said)
                yield "annotations", " ".join(map(str, texts))
    for generation, numbers in list(reader.xref.items()):
        for number in list(numbers):
            stream = IndirectObject(number, generation, reader).get_object()
            if isinstance(stream, StreamObject) and "/DCTDecode" in str(stream.get("/Filter")):
                yield from picture_metadata(stream.get_data())
