"""Images without what their cameras and editors wrote into them."""

import io
import re
import struct
import warnings
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from kbpublic.base.errors import UnreadableError
from kbpublic.base.regex import regex

_ORIENTATION = 0x0112
_EXIF = b"Exif\0\0"
_SIGN_OF_METADATA = regex(
    rb"Exif|EXIF|eXIf|XMP |xmpmeta|ns\.adobe\.com|rdf[:+]|8BIM|tEXt|zTXt|iTXt|brob|c2pa"
)
_SIGN_IN_JPEG = regex(rb"\xff[\xe1\xed\xfe]")
_JPEG_MARKER = regex(rb"\xff[^\x00\xff\x01\xd0-\xd8]")
_PNG_DRAWING = regex(
    rb"IHDR|PLTE|IDAT|IEND|CgBI|tRNS|cHRM|gAMA|iCCP|sBIT|sRGB|cICP|mDCV|cLLI|bKGD|hIST|pHYs"
    rb"|acTL|fcTL|fdAT"
)
_WEBP_DRAWING = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP")
_GIF_DRAWING = (b"\x0bNETSCAPE2.0", b"\x0bANIMEXTS1.0", b"\x0bICCRGBG1012")
_TIFF_DRAWING = {
    *(254, 255, 256, 257, 258, 259, 262, 263, 266, 273, 274, 277, 278, 279, 280, 281, 282, 283),
    *(284, 292, 293, 296, 297, 301, 317, 318, 319, 320, 322, 323, 324, 325, 338, 339, 340, 341),
    *(347, 529, 530, 531, 532, 34675),
}
_SVG_METADATA = regex(
    r"<!--|<!\[CDATA\[|<\?xpacket\b"
    r"|<(?P<name>(?:[\w.-]{1,40}:)?(?:metadata|xmpmeta|xapmeta|RDF))(?=[\s/>])"
)
_TAG_REST = regex(r"""(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")


def without_metadata(path: str, data: bytes) -> bytes:
    """Removes an image's metadata. Any other file, or a clean image, keeps its bytes."""
    clean = _cleaner(data)
    if clean is None:
        return data
    try:
        return clean(data)
    except (ValueError, IndexError, struct.error):
        if not _may_hold_metadata(data):
            return data
    raise UnreadableError(
        f"The image {path} may hold metadata, such as where it was taken, and it is damaged or in "
        "a format that cannot be cleaned. Save it again as JPEG or PNG."
    )


def svg_metadata_spans(text: str) -> list[tuple[int, int]]:
    """Finds the metadata blocks, in order and apart. One that is never closed runs to the end."""
    spans: list[tuple[int, int]] = []
    at = 0
    while found := _SVG_METADATA.search(text, at):
        if found["name"]:
            at = element_end(text, found["name"], found.end())
        else:
            closer = {"<!--": "-->", "<![CDATA[": "]]>"}.get(found[0], "?>")
            end = text.find(closer, found.end())
            at = len(text) if end < 0 else end + len(closer)
        if not found[0].startswith("<!"):
            spans.append((found.start(), at))
    return spans


def element_end(text: str, name: str, at: int) -> int:
    tags = re.compile(rf"<(/?){re.escape(name)}(?=[\s/>])")
    depth, closing = 0, False
    while rest := _TAG_REST.match(text, at):
        depth += -1 if closing else 0 if rest[0].endswith("/>") else 1
        if depth == 0:
            return rest.end()
        if not (tag := tags.search(text, rest.end())):
            break
        at, closing = tag.end(), bool(tag[1])
    return len(text)


def _cleaner(data: bytes) -> Callable[[bytes], bytes] | None:
    if data.startswith(b"\xff\xd8\xff"):
        return _jpeg
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return _png
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return _webp
    if data.startswith((b"GIF87a", b"GIF89a")):
        return _gif
    if _is_tiff(data):
        return _through_pillow
    if data[4:8] == b"ftyp":
        brands = data[8 : min(int.from_bytes(data[:4]), 256)]
        if re.search(rb"avi[fs]", brands):
            return _through_pillow
        if re.search(rb"he[iv][cxms]|m[is]f1|crx ", brands):
            return _unsupported
    if data.startswith((b"\0\0\0\x0cJXL ", b"\0\0\0\x0cjP  ", b"8BPS\0", b"FUJIFILMCCD-RAW")):
        return _unsupported
    return None


def _is_tiff(data: bytes) -> bool:
    return data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"))


def _unsupported(data: bytes) -> bytes:
    raise ValueError("no cleaner for this format")


def _may_hold_metadata(data: bytes) -> bool:
    if _is_tiff(data):  # Its tags have no names, so any directory within the file is a sign.
        directory = int.from_bytes(data[4:8], "little" if data[0] == ord("I") else "big")
        if 8 <= directory < len(data) - 14 or len(data) > 1024:
            return True
    return bool(
        _SIGN_OF_METADATA.search(data)
        or (data.startswith(b"\xff\xd8") and _SIGN_IN_JPEG.search(data))
        or (data.startswith(b"GIF") and b"\x21\xfe" in data)
    )


def _take(data: bytes, start: int, size: int) -> bytes:
    if start + size > len(data):
        raise ValueError("cut short")
    return data[start : start + size]


def _orientation_only(exif: bytes) -> bytes:
    """EXIF that holds the orientation and nothing else. Empty for an upright image."""
    exif = exif.removeprefix(_EXIF)
    order = "<" if exif.startswith(b"II") else ">"
    try:
        (directory,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, directory)
        for entry in range(directory + 2, directory + 2 + 12 * count, 12):
            tag, kind = struct.unpack_from(f"{order}HH", exif, entry)
            (value,) = struct.unpack_from(order + ("I" if kind == 4 else "H"), exif, entry + 8)
            if tag == _ORIENTATION and 2 <= value <= 8:
                return b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, _ORIENTATION, 3, 1, value, 0, 0)
    except struct.error:
        pass  # A viewer could not read an orientation here either.
    return b""


def _jpeg(data: bytes) -> bytes:
    kept, at = [data[:2]], 2
    while found := _JPEG_MARKER.search(data, at):
        marker, start = found[0], found.end()
        if marker == b"\xff\xd9":
            return b"".join([*kept, marker])
        size = int.from_bytes(_take(data, start, 2))
        if size < 2:
            break
        at = start + size
        if (body := _jpeg_segment(marker[1], _take(data, start + 2, size - 2))) is not None:
            kept += [marker, struct.pack(">H", len(body) + 2), body]
        if marker == b"\xff\xda":  # The compressed pixels follow, up to the next marker.
            following = _JPEG_MARKER.search(data, at)
            if following is None:  # Viewers forgive a missing end marker.
                return b"".join([*kept, data[at:]])
            kept.append(data[at : following.start()])
    raise ValueError("no end of image")


def _jpeg_segment(kind: int, body: bytes) -> bytes | None:
    if kind == 0xE0 and body.startswith(b"JFIF\0"):
        return body[:12] + b"\0\0" if len(body) > 14 else body  # Without its thumbnail.
    if kind == 0xE1 and body.startswith(_EXIF):
        return _EXIF + exif if (exif := _orientation_only(body)) else None
    if kind == 0xE2 and body.startswith(b"ICC_PROFILE\0"):
        return body
    if kind == 0xEE and body.startswith(b"Adobe"):  # It says how the colours are coded.
        return body[:12]
    return None if 0xE0 <= kind <= 0xEF or kind == 0xFE else body


def _png(data: bytes) -> bytes:
    kept, at, kind = [data[:8]], 8, b""
    while kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", data, at)
        chunk = _take(data, at, size + 12)
        at += len(chunk)
        if _PNG_DRAWING.fullmatch(kind):
            kept.append(chunk)
        elif kind == b"eXIf" and (exif := _orientation_only(chunk[8:-4])):
            check = struct.pack(">I", zlib.crc32(kind + exif))
            kept += [struct.pack(">I", len(exif)), kind, exif, check]
    return b"".join(kept)


def _webp(data: bytes) -> bytes:
    chunks: list[tuple[bytes, bytes]] = []
    at, end = 12, 8 + int.from_bytes(data[4:8], "little")
    while at < end:
        kind, size = struct.unpack_from("<4sI", data, at)
        body = _take(data, at + 8, size)
        at += 8 + size + size % 2
        if kind in _WEBP_DRAWING:
            chunks.append((kind, body))
        elif kind == b"EXIF" and (exif := _orientation_only(body)):
            chunks.append((kind, exif))
    if not chunks:
        raise ValueError("no picture")
    exif_flag, xmp_flag = 0x08, 0x04
    dropped = xmp_flag if b"EXIF" in dict(chunks) else xmp_flag | exif_flag
    kept = [b"WEBP"]
    for kind, body in chunks:
        if kind == b"VP8X":
            body = bytes([body[0] & ~dropped]) + body[1:]
        kept += [kind, struct.pack("<I", len(body)), body, b"\0" * (len(body) % 2)]
    return b"".join([b"RIFF", struct.pack("<I", sum(map(len, kept))), *kept])


def _gif(data: bytes) -> bytes:
    def palette_size(flags: int) -> int:
        return 3 << ((flags & 7) + 1) if flags & 0x80 else 0

    at = 13 + palette_size(data[10])
    kept = [data[:at]]
    while data[at] != 0x3B:
        start = at
        if data[at] == 0x2C:
            at, draws = at + 11 + palette_size(data[at + 9]), True
        elif data[at] == 0x21:
            draws = data[at + 1] == 0xF9 or data.startswith(_GIF_DRAWING, at + 2)
            at += 2
        else:
            raise ValueError("unknown block")
        while data[at]:
            at += data[at] + 1
        at += 1
        if draws:
            kept.append(data[start:at])
    return b"".join([*kept, b";"])


def _through_pillow(data: bytes) -> bytes:
    """TIFF and AVIF point into themselves by offset, so they are written anew."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _rewritten(data)
    except Exception as problem:  # Pillow's decoders raise nearly anything on a damaged file.
        raise ValueError("Pillow cannot rewrite it") from problem


def _rewritten(data: bytes) -> bytes:
    from PIL import Image, ImageOps

    def frames(image: Image.Image) -> Iterator[Image.Image]:
        for number in range(getattr(image, "n_frames", 1)):
            image.seek(number)
            yield image

    with Image.open(io.BytesIO(data), formats=("TIFF", "AVIF")) as image:
        is_tiff = image.format == "TIFF"
        tagged = is_tiff and any(set(frame.getexif()) - _TIFF_DRAWING for frame in frames(image))
        if not tagged and not _SIGN_OF_METADATA.search(data):
            return data
        pictures, durations = [], []
        for frame in frames(image):
            picture = ImageOps.exif_transpose(frame).copy()
            durations.append(picture.info.get("duration", 0))
            picture.info = {k: v for k, v in picture.info.items() if k in ("icc_profile", "dpi")}
            pictures.append(picture)
    options: dict[str, Any] = (
        {"format": "TIFF", "compression": "tiff_adobe_deflate"}
        if is_tiff
        else {"format": "AVIF", "quality": 90, "max_threads": 1, "duration": durations}
    )
    options |= {str(name): value for name, value in pictures[0].info.items()}
    written = io.BytesIO()
    pictures[0].save(written, save_all=True, append_images=pictures[1:], **options)
    return written.getvalue()
