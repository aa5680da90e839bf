"""Every word of the site's interface."""

LANGUAGES = ("en", "ru")

_TABLE = {
    "site_name": ("Knowledge base", "База знаний"),
    "home": ("Home", "Главная"),
    "navigation": ("Navigation", "Навигация"),
    "breadcrumbs": ("Breadcrumbs", "Путь к странице"),
    "skip": ("Skip to content", "Перейти к содержанию"),
    "on_this_page": ("On this page", "На этой странице"),
    "in_this_folder": ("In this section", "В этом разделе"),
    "show_all": ("Show all {count}", "Показать все: {count}"),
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
    "not_found": ("Page not found", "Страница не найдена"),
    "not_found_why": (
        "It may have moved, or it is no longer published.",
        "Возможно, её перенесли или сняли с публикации.",
    ),
    "go_home": ("Go to the home page", "На главную"),
    "note": ("Note", "Примечание"),
    "tip": ("Tip", "Совет"),
    "important": ("Important", "Важно"),
    "warning": ("Warning", "Предупреждение"),
    "caution": ("Caution", "Осторожно"),
}


def strings_for(language: str) -> dict[str, str]:
    """English for a language that the table lacks."""
    code = language.lower().partition("-")[0]
    column = LANGUAGES.index(code) if code in LANGUAGES else 0
    return {key: row[column] for key, row in _TABLE.items()}
