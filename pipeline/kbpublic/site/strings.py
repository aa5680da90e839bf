"""Every word of the site's interface."""

import re
from collections.abc import Mapping
from functools import cache

from kbpublic.base.regex import regex

LANGUAGES = ("en", "ru")

_TABLE = {
    "site_name": ("Knowledge base", "База знаний"),
    "home": ("Home", "Главная"),
    "navigation": ("Navigation", "Навигация"),
    "sections": ("Sections", "Разделы"),
    "all_pages": ("All pages", "Все страницы"),
    "breadcrumbs": ("Breadcrumbs", "Путь к странице"),
    "skip": ("Skip to content", "Перейти к содержанию"),
    "on_this_page": ("On this page", "На этой странице"),
    "in_this_folder": ("In this section", "В этом разделе"),
    "show_all": ("Show all {count} in {folder}", "Все {count} в разделе {folder}"),
    "page_count": ("Pages", "Страниц"),
    "empty": ("Nothing is published yet.", "Пока ничего не опубликовано."),
    "previous": ("Previous", "Назад"),
    "next": ("Next", "Далее"),
    "root": ("Source", "Источник"),
    "updated": ("Updated", "Обновлено"),
    "repository": ("Repository", "Репозиторий"),
    "license": ("Licence", "Лицензия"),
    "switch_scheme": ("Light or dark theme", "Светлая или тёмная тема"),
    "copy": ("Copy", "Копировать"),
    "copied": ("Copied", "Скопировано"),
    "image": ("image", "изображение"),
    "language": ("Language", "Язык"),
    "not_published": ("[not published]", "[не опубликовано]"),
    "task": ("Done", "Сделано"),
    "feed": ("Feed of changes", "Лента изменений"),
    "not_found": ("Page not found", "Страница не найдена"),
    "not_found_why": (
        "It may have moved, or it is no longer published.",
        "Возможно, её перенесли или сняли с публикации.",
    ),
    "go_home": ("Go to the home page", "На главную"),
    "search": ("Search", "Поиск"),
    "search_hint": (
        "Type to search. ↑ ↓ to choose, Enter to open, Esc to close.",
        "Начните вводить запрос. ↑ ↓ — выбрать, Enter — открыть, Esc — закрыть.",
    ),
    "search_found": ("Pages found: {count}", "Найдено страниц: {count}"),
    "search_nothing": ("Nothing found.", "Ничего не найдено."),
    "search_no_words": (
        "Type at least one letter or digit.",
        "Введите хотя бы одну букву или цифру.",
    ),
    "search_too_long": (
        "The query is over the limit of 1,000 characters. Shorten it.",
        "Запрос длиннее 1000 символов. Сократите его.",
    ),
    "search_all_roots": ("All sources", "Все источники"),
    "search_more": ("Show more", "Показать ещё"),
    "search_respelled": (
        "No page has “{typed}”. Searched for “{used}” instead.",
        "«{typed}» нет ни на одной странице. Вместо этого ищем «{used}».",
    ),
    "search_similar": (
        "No page has “{typed}”. Searched for similar words instead.",
        "«{typed}» нет ни на одной странице. Вместо этого ищем похожие слова.",
    ),
    "search_missing": ("No page has “{typed}”.", "«{typed}» нет ни на одной странице."),
    "search_phrase": (
        "No page has the phrase “{typed}”. Searched for its words instead.",
        "Фразы «{typed}» нет ни на одной странице. Ищем её слова по отдельности.",
    ),
    "search_filtered": (
        "Pages found in “{root}”: {count}. In other sources: {hidden}.",
        "Найдено страниц в «{root}»: {count}. В других источниках: {hidden}.",
    ),
    "search_slow": ("Searching…", "Идёт поиск…"),
    "search_again": ("Trying again…", "Пробуем ещё раз…"),
    "search_late": (
        "The server did not answer in time. Press Enter to try again.",
        "Сервер не ответил вовремя. Нажмите Enter, чтобы повторить.",
    ),
    "search_more_failed": (
        "More results could not be loaded. Press “Show more” to try again.",
        "Не удалось загрузить остальные результаты. Нажмите «Показать ещё», чтобы повторить.",
    ),
    "search_failed": (
        "Search could not be loaded. Press Enter to try again.",
        "Не удалось загрузить поиск. Нажмите Enter, чтобы повторить.",
    ),
    "llms_summary": (
        "Each link below is a page as Markdown, followed by its sources. "
        "{documents} lists the pages as JSON.",
        "Каждая ссылка ниже — страница в Markdown, за ней — её источники. "
        "Список страниц в JSON: {documents}",
    ),
    "note": ("Note", "Примечание"),
    "tip": ("Tip", "Совет"),
    "important": ("Important", "Важно"),
    "warning": ("Warning", "Предупреждение"),
    "caution": ("Caution", "Осторожно"),
    "linked_from": ("Linked from", "Сюда ссылаются"),
    "more": ("{count} more", "Ещё {count}"),
    "not_listed": ("… and {count} more", "… и ещё {count}"),
    "tags": ("Tags", "Теги"),
    "decisions": ("Decisions", "Журнал решений"),
    "all_decisions": ("All decisions", "Все решения"),
    "decision": ("Decision", "Решение"),
    "status": ("Status", "Статус"),
    "date": ("Date", "Дата"),
    "all": ("All", "Все"),
    "no_match": ("No record matches.", "Подходящих записей нет."),
    "no_decisions": ("No decision records are published yet.", "Записей о решениях пока нет."),
    "what_is_a_record": (
        "A page such as adr/001-title.md, with a “Status:” line, will appear here.",
        "Здесь появятся страницы вида adr/001-title.md со строкой «Статус:».",
    ),
    "graph": ("Graph of links", "Граф связей"),
    "graph_hint": (
        "Point at a record to light its links. Click its dot to keep them lit, or its title to "
        "open it. An arrow marks the record that is replaced or extended.",
        "Наведите на запись, чтобы подсветить её связи. Нажмите на точку, чтобы закрепить их, или "
        "на название, чтобы открыть. Стрелка указывает на запись, которую заменили или дополнили.",
    ),
    "is_superseded": ("This decision is superseded.", "Это решение заменено."),
    "now_in_force": ("Now in force:", "Сейчас действует:"),
    "no_successor": (
        "No record on this site is in force in its place.",
        "Действующей замены на этом сайте нет.",
    ),
    "successor_pending": ("Its successor is not yet in force:", "Замена пока не действует:"),
    "in_force": ("In force", "Действует"),
    "own_status": ("Its own page says:", "В самой записи указано:"),
    "supersedes_partial": ("Supersedes in part", "Заменяет частично"),
    "supersedes_proposed": ("Proposes to replace", "Предлагает заменить"),
    "supersedes_rejected": ("Would have replaced", "Заменило бы"),
    "superseded_by_proposed": ("Replacement proposed in", "Замена предложена в"),
    "superseded_by_rejected": ("Replacement rejected in", "Замена отклонена в"),
    "in_part": ("in part", "частично"),
    "supersedes": ("Supersedes", "Заменяет"),
    "superseded_by": ("Superseded by", "Заменено в"),
    "extends": ("Extends", "Дополняет"),
    "extended_by": ("Extended by", "Дополнено в"),
    "related": ("Related", "Связано с"),
    "mentioned_in": ("Mentioned in", "Упоминается в"),
    "status_proposed": ("Proposed", "Предложено"),
    "status_accepted": ("Accepted", "Принято"),
    "status_rejected": ("Rejected", "Отклонено"),
    "status_deprecated": ("Deprecated", "Устарело"),
    "status_superseded": ("Superseded", "Заменено"),
    "status_deferred": ("Deferred", "Отложено"),
    "status_draft": ("Draft", "Черновик"),
    "status_unknown": ("No status", "Без статуса"),
}

# What the cut leaves of a link, outside code and tags.
_NOT_PUBLISHED = regex(r"(<(pre|code)\b.*?</\2>|<[^>]*>)|\[not published\]", re.DOTALL)


def with_own_words(html: str, strings: Mapping[str, str]) -> str:
    """Puts the cut's English words into a page's language."""
    if _TABLE["not_published"][0] not in html:
        return html
    return _NOT_PUBLISHED.sub(lambda found: found[1] or strings["not_published"], html)


@cache
def strings_for(language: str) -> dict[str, str]:
    """Returns the words of a language, or English ones if the table lacks it."""
    code = language.lower().partition("-")[0]
    column = LANGUAGES.index(code) if code in LANGUAGES else 0
    return {key: row[column] for key, row in _TABLE.items()}
