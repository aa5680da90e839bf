"""The words of every dialect. To read another spelling or language, add it here.

Phrases are separated by commas. Case, ё, and `_` or `-` for a space make no difference.
"""

import re
from functools import lru_cache

from kbpublic.adr.model import Kind, Status
from kbpublic.base.regex import regex

# A pattern that ignores case takes the Turkish letters for an i.
_PLAIN_LETTERS = str.maketrans("_-İ\u0131", "  ii")


def normal(text: str) -> str:
    return " ".join(text.translate(_PLAIN_LETTERS).casefold().replace("ё", "е").split())


def phrases(listed: str) -> list[str]:
    return [normal(phrase) for phrase in listed.split(",")]


def one_of(listed: str, pattern: str = "(?!)") -> re.Pattern[str]:
    """Whole phrases, longest first, as they stand in any text, or else the pattern."""
    ordered = "|".join(map(re.escape, sorted(phrases(listed), key=len, reverse=True)))
    loose = ordered.replace("\\ ", "[ _-]").replace("е", "[её]")
    return regex(rf"(?:(?<![^\W_])(?i:{loose})(?![^\W_])|{pattern})")


# What a header line, a table cell, a front matter key or a section heading may be called.
FIELDS = {
    "status": "status, state, decision status, adr status, current status, статус, состояние, "
    "status history, статус решения, статус adr, текущий статус, estado, statut, stato, "
    "状态, 狀態, ステータス, 状態, 상태, situação, trạng thái",
    "date": "date, decision date, date of decision, date decided, decided, decided on, date "
    "accepted, accepted on, accepted date, дата, дата решения, дата принятия, дата принятия "
    "решения, datum, fecha, data, 日期, 日付, 날짜",
    "created": "created, created on, created at, date created, creation date, date proposed, "
    "proposed on, proposed date, дата создания, создан, создано",
    "title": "title, название, заголовок",
    "number": "number, id, adr id, adr number, номер",
    # Sections that hold more header lines.
    "header": "metadata, meta, header, adr, метаданные, шапка",
    # Sections that may hold the status and the date, if the header does not.
    "summary": "summary, overview, tl;dr, резюме, кратко, сводка",
    # Lists of anything, where a number alone is not a record.
    "links": "see, see also, more information, more info, additional information, other docs, "
    "further reading, sources, reference, см. также, см также, смотри также, источники, материалы, "
    "supersession, refs, dependencies, precedence, lineage, referencias, referências, références, "
    "referenzen, riferimenti, verweise, enlaces, liens, 参考, 参考资料, 参考資料, 参照, 참고, 참조",
    # Sections that end the header, and tell a record from another numbered page.
    "context": "context, context and problem statement, problem, problem statement, background, "
    "контекст, проблема, контекст и проблема, контекст и постановка задачи, kontext, contexto, "
    "contexte, contesto, 背景, 上下文, コンテキスト, 맥락, 배경",
    "decision": "decision, decisions, the decision, decision outcome, proposal, considered "
    "options, what was decided, what we decided, решение, решения, принятое решение, "
    "entscheidung, decisión, decisão, décision, decisione, 决策, 决定, 決定, 결정",
}

RELATIONS: dict[Kind, str] = {
    "supersedes": "supersedes, supercedes, supersede, superseding, superceding, replaces, "
    "obsoletes, заменяет, заменяет собой, замещает, отменяет, поглощает, взамен, ersetzt, "
    "reemplaza a, remplace, retires, reverses, revokes, deprecates, subsumes",
    "superseded_by": "superseded by, superceded by, superseeded by, superseded with, replaced by, "
    "replaced with, obsoleted by, deprecated by, deprecated in favor of, deprecated in favour of, "
    "superseded, superceded, заменен, заменено, заменена, заменен на, заменено на, заменена на, "
    "замещен, замещено, вытеснен, вытеснено, ersetzt durch, reemplazado por, remplacé par, "
    "заменяется, заменяется на, отменен, отменено, отменена, отменены, заменены, retired by, "
    "reversed by, revoked by, subsumed by",
    "extends": "extends, amends, refines, clarifies, updates, modifies, builds on, supplements, "
    "revises, amending, extending, amendment to, расширяет, дополняет, уточняет, "
    "развивает, изменяет, пересматривает, builds upon, narrows, corrects, сужает, widens, "
    "broadens, expands, generalizes, generalises, completes, relaxes, tightens, adjusts, augments, "
    "корректирует, конкретизирует, amend, extend, addendum to, дополнение к, building on, built "
    "on, amendment of, extension of, refinement of, elaborates, specializes, specialises, "
    "sharpens, builds directly on",
    "extended_by": "extended by, amended by, refined by, clarified by, updated by, modified by, "
    "supplemented by, revised by, extended in, amended in, расширен, расширено, "
    "расширена, дополнен, дополнено, дополнена, уточнен, уточнено, уточнена, расширяется, "
    "дополняется, уточняется, изменен, изменено, изменена, narrowed by, corrected by, расширены, "
    "дополнены, уточнены, изменены, widened by, broadened by, expanded by, relaxed by, generalized "
    "by, generalised by, completed by, tightened by, adjusted by, augmented by, built on by",
    "related": "related, related to, relates to, relates, related adr, related adrs, related "
    "decision, related decisions, related records, related decision records, relations, "
    "relationships, depends on, linked adrs, связано, связано с, связан с, связь, связи, "
    "связанные, связанные adr, связанные решения, зависит от, опирается на, основан на, основано "
    "на, based on, follows, follow-up to, requires, required by, enables, implements, реализует, "
    "продолжает, смежное, смежные, основание, complements, complemented by, relacionado, "
    "relacionados, relacionadas, 相关, 关联, 関連, 관련",
}

STATUS_WORDS: dict[Status, str] = {
    "proposed": "proposed, proposal, pending, in review, under review, review, under discussion, "
    "in discussion, discussing, submitted, open, rfc, предложен, предложено, предложена, "
    "предложение, предлагается, на рассмотрении, на обсуждении, на согласовании, обсуждается, на "
    "ревью, in progress, ready for review, awaiting review, awaiting approval, needs review, not "
    "yet accepted, under consideration, vorgeschlagen, propuesto, proposto, proposé",
    "accepted": "accepted, approved, adopted, agreed, decided, active, implemented, done, final, "
    "ratified, amended, принят, принято, принята, принятый, утвержден, утверждено, утверждена, "
    "одобрен, одобрено, согласован, согласовано, действует, действующий, реализован, реализовано, "
    "completed, complete, confirmed, in effect, in force, действующее, актуально, актуален, "
    "внедрено, akzeptiert, angenommen, aceptado, aceptada, aceito, aceita, accepté, 已接受, "
    "stable, current, settled, canonical, decision made",
    "rejected": "rejected, declined, withdrawn, abandoned, cancelled, canceled, not accepted, "
    "отклонен, отклонено, отклонена, отвергнут, отвергнуто, отозван, отозвано, отменен, отменено, "
    "не принят, не принято, abgelehnt, rechazado, rejeitado, rejeté",
    "deprecated": "deprecated, obsolete, obsoleted, retired, outdated, archived, архив, в архиве, "
    "устарел, устарело, устарела, устаревший, устаревшее, неактуально, не актуально, veraltet, "
    "obsoleto, obsolète",
    "superseded": "superseded, superceded, superseeded, replaced, заменен, заменено, заменена, "
    "замещен, замещено, вытеснен, вытеснено, ersetzt durch, reemplazado, substituído, remplacé",
    "deferred": "deferred, on hold, hold, postponed, parked, paused, shelved, отложен, отложено, "
    "отложена, приостановлен, приостановлено, на паузе",
    "draft": "draft, wip, work in progress, черновик, в работе, entwurf, borrador, rascunho, "
    "brouillon",
}

# These count only where no word follows, which may undo them: «승인 대기» awaits approval.
LONE_STATUS_WORDS: dict[Status, str] = {
    "proposed": "propuesta, proposta, proposée, 提议, 提案, 提案中, 제안, 제안됨",
    "accepted": "aprobado, aprobada, aprovado, aprovada, acceptée, accettato, accettata, прийнято, "
    "vigente, 接受, 已采纳, 采纳, 已批准, 承認, 承認済み, 採用, 採択, 승인, 승인됨, 채택, "
    "채택됨, 확정",
    "rejected": "rechazada, rejeitada, rejetée, 已拒绝, 却下, 거부됨, 기각",
    "deprecated": "obsoleta, 已废弃, 已弃用, 廃止, 非推奨, 폐기, 폐기됨",
    "superseded": "reemplazada, sustituido, sustituida, substituída, remplacée, 已被取代, 대체됨",
    "draft": "草案, 草稿, 초안",
}

KIND_OF = {phrase: kind for kind, listed in RELATIONS.items() for phrase in phrases(listed)}
STATUS_OF = {
    word: status
    for status, listed in (*STATUS_WORDS.items(), *LONE_STATUS_WORDS.items())
    for word in phrases(listed)
}
_FIELD_OF = {phrase: field for field, listed in FIELDS.items() for phrase in phrases(listed)}
# These may stand apart from their "by": "Amended on Monday by ADR 3".
PARTICIPLES = {verb[:-3]: KIND_OF[verb] for verb in KIND_OF if verb.endswith("ed by")}
PARTICIPLES["amendment"] = "extended_by"
# These are nouns too, so they are verbs only where they open a phrase: "Changes ADR 3".
OPENING_VERBS: dict[str, Kind] = dict.fromkeys(phrases("changes, evolves, alters"), "extends")
RELATION, _LONE_STATUS = one_of(",".join(KIND_OF)), one_of(",".join(LONE_STATUS_WORDS.values()))
STATUS = one_of(",".join(STATUS_WORDS.values()), rf"{_LONE_STATUS.pattern}(?! [^\W\d])")
# Words of change in languages that may put them anywhere. Their sentences are not read.
FOREIGN_CHANGE = regex(
    r"\b(?i:reemplaz|sustitu|substitu[ií]\b|remplac|замін)\w*|대체|개정|取代|修订|置換|置き換|改訂"
)
CHANGE = one_of(
    ",".join(phrase for phrase, kind in KIND_OF.items() if kind != "related"),
    r"\b(?i:super[sc]e+d|replac|overr[iu]|overturn|amend|successor|замен|отмен|уточн)\w*"
    f"|{FOREIGN_CHANGE.pattern}",
)

# Only a part is meant. The adverbs may stand before a label or a status.
ADVERB = one_of(
    "partially, partly, in part, mostly, largely, narrowly, частично, отчасти, узко, точечно"
)
PART = one_of(
    "partial, part, parts, portion, portions, section, sections, clause, clauses, item, items, "
    "point, points, scoped, only, except, часть, части, раздел, раздела, разделы, пункт, пункта, "
    "пункты, п., только, кроме, 一部, 部分, 일부",
    rf"{ADVERB.pattern}|§|\b(?i:decisions?|решени[ея]) \d\d?\b",
)
# Words that run on after a target limit the relation, whatever they are, unless they open so...
GOES_ON = one_of(
    "and, or, by, from, with, to, due, via, so, once, и, или, а, от, из за, с, со, вместе"
)
# ...or give a reason or a time, or say that the whole is meant.
NO_LIMIT = one_of(
    "reason, reasons, sake, purpose, for speed, for cost, for simplicity, for clarity, for "
    "consistency, for performance, favor, favour, light, in order, response, now, today, for good, "
    "time being, acceptance, approval, merge, accepted, merged, effective, full, whole, wholesale, "
    "outright, entirety, in all, итогам, результатам, причине, причинам, связи, пользу, основании, "
    "целом, полном, полностью, целиком, avoidance, простоты, ясности, скорости",
    r"\b(?:19|20)\d\d\b|#\d|\bv\d",
)
# These open a scope after a comma, a dash or a bracket too, where other words are a title.
PLACE = one_of(
    "for, on, in, within, where, regarding, as to, as far as, as regards, to the extent, with "
    "respect to, with regard to, its, в, для, по, там, относительно"
)
# Something of the older record is said to survive.
SURVIVAL = one_of(
    "stay, stays, remain, remains, stand, stands, still, unchanged, retains, retained, keeps, "
    "kept, the rest, otherwise, остается, остаются, сохраняется, сохраняются, в силе, остальное, "
    "survive, survives"
)
# These may stand before a status, and leave it as it is.
HEDGE = one_of(
    "provisional, provisionally, conditional, conditionally, tentative, tentatively, formally, "
    "условно, предварительно"
)
# The relation is denied, or lies in the future.
DOUBT = one_of(
    "not, none, null, nothing, never, neither, nor, n/a, tbd, will, would, may, might, could, "
    "should, to be, if, unless, until, remains, remain, stays, still, unchanged, unaffected, "
    "retains, keeps, preserves, e.g., for example, maybe, possibly, potentially, probably, cannot, "
    "considered, whether, rather than, instead of, возможно, не, нет, ничего, будет, может, если, "
    "остается, например, aucun, aucune, ninguno, ninguna, keine, 无, 不适用, なし, 없음",
    r"\?|n['’]t\b|(?<![^\W_])(?i:no)(?![^\W_]|-\w)",
)
# What follows such a label is not what the record does.
OPTION = one_of(
    "alternative, alternatives, option, options, future, planned, rejected, considered, "
    "альтернатива, альтернативы, вариант, варианты, планы"
)
# A record that is named after one of these is a source or a reason, and not the label's target.
ASIDE = one_of(
    "see, cf, but, as, per, because, since, which, whose, itself, that, after, before, following, "
    "according, см, но, как, согласно, после, поскольку, который, которая, которое, которые"
)
# In "the per-tenant rule" and "the not-found page" these words are parts of others.
ENDS_REACH = regex(rf"(?<!\w-)(?:{DOUBT.pattern}|(?!that .* (?:of|in) $){ASIDE.pattern})(?!-\w)")
# Words that may stand between a label and its target without changing the meaning.
FILLER = one_of(
    "the, adr, adrs, decision, record, fully, entirely, completely, now, also, and, this, it, is, "
    "was, has, been, by, see, решение, решением, полностью, целиком, также, и, этот, это, данный, "
    "later, then, through, old, earlier, previous, formally, officially, explicitly, directly, "
    "effectively, позже, позднее, затем, теперь, прежний, формально, явно, данное, в, см, note, "
    "update, warning, important, внимание, примечание, in full, an, wholly, hereby, документ"
)
# Unknown verbs get a warning. These, and plurals that look like them, only relate.
PLAIN_VERB = one_of(
    "uses, applies, serves, cites, informs, affects, supports, resolves, closes, mirrors, sources, "
    "inputs, requirements, notes, informed by, motivated by, driven by, prompted by, governed by, "
    "keeps, retains, preserves, leaves, constrained by, used by, decided by, implemented by, "
    "использует, применяет"
)
# Labels under which a record speaks of itself: "Scope: supersedes ADR 3".
OWN_LABEL = one_of(
    "source, scope, context, origin, lineage, history, relation, relationship, effect, impact, "
    "type, summary, источник, контекст, область"
)
THIS = one_of(
    "this, this adr, this decision, this record, this document, this one, здесь",
    r"\b(?i:(?:этот|это|этим|данн\w+|настоящ\w+) (?:adr|решени\w+))\b",
)
# A denial, the record's own former number, a way to the next page, or a line of its history.
UNRELATED = regex(
    r"(?i)\b(?:unrelated|not related|no dependenc\w+ on|не связан|renumber|перенумер"
    r"|formerly(?! the | an? )|alias(?::| of\b| for\b))|\[←|→\]"
    r"|^\W*(?:prev|next|(?:last )?updated|обновлено|дополнение)(?: \([\d.-]+\))?\W*:"
)
# A heading or a label that may be over a list of records, though "Magic links" is not.
OVER_RECORDS = one_of(
    "reference, references, refs, links, resources, traceability, adrs, decisions, related, "
    "relevant, linked, ссылки, решения, referencias, referências, références, relacionados, "
    "relacionadas",
    "参考|相关|关联|関連|관련|참고",
)
# Under "Related tickets", a number alone is no record.
OTHER_THINGS = regex(r"(?i)\W*(?:related|связанные) (?!to\b|.*(?:adr|decision|record|решени))\w")
_DECORATION = regex(
    r"^[\W\d_]+|\bThis (?:ADR|decision|record) (?:is )?(?=\w+(?:s|ed by)\b)"
    r"| the following(?: ADRs| decisions| records)?(?=\W*$)|\([^()]*\)|\{#[\w-]*\}|[*`:]|\.\W*$"
)
_CAMEL_HUMP = regex(r"(?<=[a-z])(?=[A-Z])")
_MORE = r"(?:,? (?:[^\W\d]+|[&/])){0,3}"
# A few words that open so: «Связь с другими решениями», "References and notes".
_BY_OPENING = {
    "related": r"(?:related|relation(?:ship)?s? (?:to|with)|связанные|связ[ьи] с|отношение к) "
    r"(?:\w+ ){0,2}(?:adr|decision|решени)[^\W\d]*",
    "links": r"related(?! to)|связанные|(?:ссылки|links|(?:cross )?references)(?! \w{4})",
    "status": r"status (?:and|&)|date and status|статус и",
}


def says_more(text: str) -> bool:
    """Whether a text holds any word but fillers."""
    return bool(re.search(r"[^\W\d_]", FILLER.sub("", text)))


def says_nothing(text: str) -> bool:
    """Whether a text holds only fillers and adverbs such as "partly"."""
    return not says_more(ADVERB.sub("", text))


@lru_cache(maxsize=4096)
def field_of(label: str) -> str | None:
    """A key of FIELDS or RELATIONS, for a label that says this and nothing more."""
    if len(label) >= 100:
        return None
    name = normal(_CAMEL_HUMP.sub(" ", _DECORATION.sub("", label)))
    # «Статус / Status» says one thing twice.
    meanings = {
        _FIELD_OF.get(each.strip()) or KIND_OF.get(normal(ADVERB.sub("", each)))
        for each in name.split("/")
    }
    if None not in meanings and (len(meanings) == 1 or meanings <= RELATIONS.keys()):
        # "Supersedes / superseded by" gives no direction.
        return "related" if len(meanings) > 1 else meanings.pop()
    fits = (key for key, words in _BY_OPENING.items() if re.fullmatch(f"(?:{words}){_MORE}", name))
    return None if ":" in label.rstrip(":*_ ") else next(fits, None)
