"""The words that say "private". Each also stands for its other cases, spacings and near misses."""

from dataclasses import dataclass

from kbpublic.cut import flags
from kbpublic.cut.spelling import spellings

# These can only be about publishing.
BANS = spellings(
    "do not publish, don't publish, never publish, no publish, not for publication, not for "
    "publishing, not for public, not for the public, not for public release, not to be published, "
    "must not be published, should not be published, do not make public, не публиковать, не "
    "публикуй, не публикуйте, не опубликовывать, не для публикации, не подлежит публикации, "
    "публиковать нельзя, нельзя публиковать, публикация запрещена, не для печати, "
    "must never be published, should not be made public, don't make public, не для "
    "публики, не для паблика, не для публичного доступа, публиковать не надо, публиковать "
    "запрещено, запрещено публиковать, запрещено к публикации, публикации не подлежит"
)
# These also turn up in ordinary prose, so they count only where they stand as a stamp.
STAMPS = spellings(
    "confidential, top secret, internal only, internal use only, not public, keep private, keep "
    "this private, do not share, don't share, do not distribute, do not circulate, do not post, "
    "not for distribution, not for sharing, not for release, under NDA, конфиденциально, секретно, "
    "ДСП, служебного пользования, внутреннего использования, внутреннего пользования, не "
    "выкладывать, не распространять, не разглашать, не для распространения, коммерческая тайна, "
    "this is private, these are private, keep internal, not ready to publish, not to be shared, "
    "not for external, not for the site, not for the website, for internal use, my eyes only, do "
    "not disclose, do not forward, off the record, embargoed, конфиденциальный документ, "
    "конфиденциальная информация, внутренний документ, непублично, под NDA, не публикуется, не "
    "выкладывай, не выкладывайте, никому не показывать, не пересылать, не для сайта, не для общего "
    "доступа, не для посторонних, не для чужих глаз, не для разглашения, не подлежит разглашению, "
    "только для своих, только для сотрудников, не публикуем, employees only, staff only, TLP:RED, "
    "TLP:AMBER"
)
# These count only in capitals, with a line to themselves.
LABELS = spellings("internal, внутреннее, внутренний, служебное")
# Words that can stand inside a phrase, as in "not meant for publication".
INSERTS = spellings(
    "this, it, a, page, note, notes, document, file, ever, yet, meant, intended, ready, это, надо, "
    "нужно, следует, пока, предназначен, предназначена, предназначено"
)
# Words beside a phrase that leave it a statement about this very page.
FILLERS = spellings(
    "this, is, it, page, note, document, doc, file, information, draft, wip, private, internal, "
    "status, todo, fixme, warning, danger, important, please, pls, strictly, highly, still, yet, "
    "now, ever, for, only, anywhere, online, publicly, externally, copy, это, эта, эту, этот, "
    "данный, страница, страницу, заметка, заметку, документ, файл, черновик, статус, внимание, "
    "пожалуйста, просьба, строго, совершенно, пока, ещё, нигде, никуда, наружу, "
    "только, для, копия, "
    "these, notes, are, one, and, keep, company, privileged, proprietary, unpublished, эти, "
    "заметки, прошу, никому"
)
# After a phrase, these say where the page must not go, or to whom.
WHERE = spellings(
    "on, to, with, the, my, our, public, site, website, blog, internet, anyone, use, consumption, "
    "distribution, на, в, сайт, сайте, блоге, интернете, открытый, открытом, доступ, доступе"
)
# A ban that follows a clause with one of these is a step in some procedure.
SUPPOSITIONS = spellings("if, если")
# After a phrase, these open a condition, which may be anything.
CONDITIONS = spellings(
    "and, or, until, till, before, without, outside, because, и, до, без, пока, вне"
)
# What file managers and people add to the name of a copy.
COPIES = spellings("copy, of, old, new, backup, bak, orig, копия, старое")
# From one of these on, the name is a sync tool's: a machine, a date or a person.
CONFLICTS = spellings("sync, conflict, conflicted, desktop, laptop, macbook, конфликт")


@dataclass(frozen=True)
class Field:
    """One of `keys` is a sign with a `refusing` value.

    In front matter it is one with any value that is not `allowing`, if those are listed. An
    `everyday` key counts only there, and only as spelled.
    """

    keys: frozenset[str]
    refusing: frozenset[str]
    allowing: frozenset[str] = frozenset()
    everyday: bool = False


_YES, _NO = spellings(",".join(flags.YES)), spellings(",".join(flags.NO))
_PUBLIC = (
    _YES
    | spellings(",".join(flags.PUBLIC_CONTOURS))
    | spellings("everyone, visible, публично, все")
)
PRIVATE_TAGS = BANS | spellings(
    "private, confidential, unpublished, приватно, приватное, конфиденциально, секретно, личное"
)
_PRIVATE = PRIVATE_TAGS | spellings(
    "internal, internal use, team only, secret, restricted, личный, приватный, закрытый"
)

TAG_KEYS = spellings("tags, tag, labels, category, categories, теги, тэги, метки")
FIELDS = (
    Field(
        spellings("publish, published, public, share, dg-publish, публиковать, опубликовать"),
        _NO | spellings("never, not yet, later, никогда"),
        _YES,
    ),
    Field(
        spellings("draft, private, confidential, черновик, приватно, конфиденциально"), _YES, _NO
    ),
    Field(
        spellings(
            "secret, internal, sensitive, hidden, unpublished, no-publish, personal, nda, "
            "hide, exclude, "
            "секретно, приватный, приватная, личное, скрыто"
        ),
        _YES,
    ),
    Field(
        spellings(
            "publishable, publishing, publication, shareable, visible, публикация, публично, "
            "публичный, публичная, опубликовано"
        ),
        _NO,
    ),
    Field(spellings("contour, контур"), spellings("u, g, user, group"), _PUBLIC),
    Field(spellings("visibility, видимость"), _PRIVATE, _PUBLIC),
    Field(
        spellings(
            "access, audience, privacy, classification, sensitivity, confidentiality, sharing, "
            "доступ, гриф"
        ),
        _PRIVATE,
    ),
    Field(spellings("type, тип"), PRIVATE_TAGS | LABELS, everyday=True),
)
