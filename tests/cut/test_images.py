"""Shipped images lose their metadata and look the same."""

import io

import pytest
from PIL import Image, ImageCms, ImageOps, ImageSequence, PngImagePlugin

from kbpublic.base.errors import UnreadableError
from kbpublic.cut.images import svg_metadata_spans, without_metadata

PRIVATE = b"PRIVATE-PLACE"
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/">' + PRIVATE + b"</x:xmpmeta>"
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF"]


def picture(angle=0):
    return Image.linear_gradient("L").rotate(angle).resize((48, 32)).convert("RGB")


def saved(kind, **options):
    file = io.BytesIO()
    picture().save(file, kind, **options)
    return file.getvalue()


def photo(kind, orientation=1, **options):
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = orientation, PRIVATE.decode()
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", PRIVATE.decode())
    text.add_itxt("XML:com.adobe.xmp", XMP.decode())
    return saved(
        kind,
        exif=exif.tobytes(),
        xmp=XMP,
        comment=PRIVATE,
        pnginfo=text,
        icc_profile=PROFILE,
        **options,
    )


def opened(data):
    return Image.open(io.BytesIO(data))


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("kind", FORMATS)
def test_metadata_goes_and_the_picture_stays(kind, orientation):
    original = photo(kind, orientation) + PRIVATE
    clean = without_metadata("photo.dat", original)
    assert PRIVATE not in clean
    assert clean == without_metadata("photo.dat", original) == without_metadata("again", clean)
    before, after = (ImageOps.exif_transpose(opened(data)) for data in (original, clean))
    assert after.size == before.size
    assert after.info.get("icc_profile") == before.info.get("icc_profile")
    assert kind == "AVIF" or after.tobytes() == before.tobytes()


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "GIF", "TIFF", "AVIF"])
def test_every_frame_stays(kind):
    def timing(data):
        frames = ImageSequence.Iterator(opened(data))
        return [frame.copy().info.get("duration") for frame in frames]

    original = photo(kind, save_all=True, append_images=[picture(90)], duration=[40, 90], loop=0)
    clean = without_metadata("film", original)
    assert PRIVATE not in clean
    assert timing(clean) == timing(original)
    assert len(timing(clean)) == 2


@pytest.mark.parametrize("kind", FORMATS)
def test_an_image_without_metadata_is_untouched(kind):
    data = saved(kind, progressive=True, icc_profile=PROFILE)
    assert without_metadata("plain", data) == data


@pytest.mark.parametrize(
    "data",
    [b"", b"Exif notes", b"\x89PNG\r\n\x1a\nstub", b"\xff\xd8\xff\xe0stub", b"GIF89a", b"II*\0"],
)
def test_stubs_and_other_files_are_untouched(data):
    assert without_metadata("a.png", data) == data


@pytest.mark.parametrize(
    "data",
    [photo("JPEG")[:60], photo("PNG")[:-20], b"\0\0\0\x10ftypheic\0\0\0\0infeExif"],
    ids=["jpeg", "png", "heic"],
)
def test_what_cannot_be_cleaned_is_refused(data):
    with pytest.raises(UnreadableError, match="Save it again"):
        without_metadata("a.img", data)


@pytest.mark.parametrize(
    "block",
    [
        '<metadata id="a>b"><rdf:RDF>x</rdf:RDF><metadata>y</metadata>z</metadata>',
        "<svg:metadata/>",
        XMP.decode(),
        '<?xpacket begin="" id="W5"?>',
    ],
)
def test_svg_metadata_is_located(block):
    head = "<svg><!-- <metadata> --><metadata-like/>"
    assert svg_metadata_spans(f"{head}{block}<g/></svg>") == [(len(head), len(head + block))]
