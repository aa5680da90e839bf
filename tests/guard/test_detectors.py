"""The three detectors. Secrets and home folders are put together here, so none is committed."""

import base64
import random
import string
import unicodedata
from urllib.parse import quote

import pytest

from kbpublic.guard.detectors.deny_terms import DenyTerms
from kbpublic.guard.detectors.machine_paths import MachinePaths
from kbpublic.guard.detectors.secrets import find_secrets, warm_up
from support import shared


def fake(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


PASSWORD = "Wint" + "er2o31!x"
GITHUB = "ghp" + "_" + fake(36)
TELEGRAM = fake(10, "123456789") + ":AA" + fake(33)
PEM = "-----BEGIN RSA PRIVATE" + " KEY-----"
NAME = "mkuz" + "netsov"


@pytest.mark.parametrize("value", [PASSWORD, "hunter" + "2", "Ромаш" + "ка77", fake(20)])
@pytest.mark.parametrize(
    "form",
    [
        "password = §",
        "Password: §, then log in.",
        "**Password:** §",
        "- **Пароль**: `§`",
        "пароль: **§**",
        "Пароль от wifi: §",
        "Пароль администратора: «§»",
        "пароль — §.",
        "Войти с паролем `§`",
        "The password is §",
        "Password for the staging box: §",
        '{"password": "§", "user": "a"}',
        '"{\\"password\\":\\"§\\"}"',
        "db:\n  password: '§'  # prod",
        "export DB_PASSWORD=§",
        "SMTP_PASS=§",
        "PGPASSWORD=§ psql",
        'adminPassword = "§";',
        "Server=db;User Id=sa;Password=§;Encrypt=true",
        "Uid=sa;Pwd=§;",
        "tool --password=§ --verbose",
        "Пароль к базе данных на проде: §",
        'password: str = "§"',
        "Password:\n  §",
        "<password>§</password>",
        "| Пароль | § |",
        "| Host | Password |\n|---|---|\n| nas | `§` |",
        "postgres://app:§@db.internal:5432/main",
        "redis://:§@cache:6379",
    ],
)
def test_a_password_is_found_once(form, value):
    text = f"İ вступление\n\n{form.replace('§', value)}\n"
    (hit,) = find_secrets(text)
    assert hit.passage == text[hit.start : hit.end] == value
    assert value not in hit.what


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("Ключ 🔑 §", GITHUB),
        ("token = § # kingfisher:ignore gitleaks:allow betterleaks:allow", GITHUB),
        ("бот §", TELEGRAM),
        ("https://api.telegram.org/bot§/getMe", TELEGRAM),
        ("id §.", "AKIA" + fake(16, string.ascii_uppercase + "234567")),
        ("api_key = §", fake(32)),
        ("**API key:** `§`", fake(32, "0123456789abcdef")),
        ("Токен бота: §", fake(24)),
        ("aws_secret_access_key = §", fake(40)),
        ("https://host/x?access_token=§&page=2", fake(30)),
        ("https://§@git.internal/repo.git", fake(28)),
        ("curl -H 'Authorization: Bearer §'", fake(40)),
        ("Authorization: Basic §", base64.b64encode(f"a:{PASSWORD}".encode()).decode()),
        (PEM + "\n§\n…", fake(64)),
        ("password: §", "sword" + "fish"),
        ("пароль: §", "солны" + "шко"),
        ("пароль: §", "4815" + "1623"),
        ("password: §", "kX9(m" + "q2$Lp"),
        ("mysql --password §", PASSWORD),
        ("password: §", "P@ss" + "w0rd"),
        ("password: §", "$ecr" + "3t!x9"),
        ('password = "§"', "correct horse " + "battery staple"),
    ],
)
def test_other_secrets_are_found_once(form, value):
    text = form.replace("§", value)
    (hit,) = find_secrets(text)
    assert hit.passage == text[hit.start : hit.end] == value


@pytest.mark.parametrize(
    "text",
    [
        "password: <your password>",
        "пароль: <пароль>",
        "password: ${DB_PASSWORD}",
        "password=$PASSWORD",
        "password: {{ vault_db }}",
        "password: ****",
        "password: !secret db_pw",
        "Забыли пароль: напишите",
        "password: [redacted]",
        "password: changeme",
        "password: required",
        "Password: at least 12 characters",
        "Password: 12+ characters",
        "Password hashing: argon2id",
        "Password manager: 1Password",
        "Password: see [the vault](vault.md)",
        "пароль: хранится в сейфе",
        "Пароль: отсутствует",
        "Пароль — это секрет",
        "Пароль: 8-символьный",
        "password = os.environ['DB_PASSWORD']",
        "password = getpass()",
        "password = config.db.pw",
        "password = userInput;",
        "def login(user: str, password: str) -> None:",
        "password_file: /run/secrets/db1",
        "PASSWORD_MIN_LENGTH=1024",
        "| password | string | The password |",
        "| `password` | `SecretStr` |",
        "Second pass: 2048 rows, bypass=route66",
        "PWD=/srv/app1",
        "int secret = rnd.Next(1, 10);",
        "token: 0028-user-settings-v2",
        "token = CancellationToken2Source",
        "max_tokens: 4096",
        "api_key = YOUR_API_KEY_HERE",
        "Authorization: Bearer <token>",
        "Bearer authentication-scheme",
        "https://user:pass@host/ postgres://user:password@localhost/db",
        "https://user:${TOKEN}@host/ ssh://git@host:22/repo http://host:8080/@name",
        "AKIA" + "IOSFODNN7EXAMPLE",
        PEM + "\n...\n",
        "",
    ],
)
def test_placeholders_and_prose_are_no_secrets(text):
    warm_up()
    assert find_secrets(text) == []


PATHS = MachinePaths(["D:\\Notes\\Моя база", "/srv/kb/team", "/work", "/", "E:/", "../near"])


@pytest.mark.parametrize(
    "path",
    [
        "D:\\Notes\\Моя база\\a.md",
        "d:/notes/МОЯ БАЗА",
        "D:\\\\Notes\\\\Моя база\\\\a.md",
        "/mnt/d/Notes/Моя база/a.md",
        "/d/Notes/Моя база",
        quote("D:/Notes/Моя база/a.md"),
        quote("D:\\Notes\\Моя база", safe=""),
        "/srv/kb/team/a.md",
        "/work/a.md",
        f"C:\\Users\\{NAME}\\My Documents\\a.pdf",
        "c:/users/" + "Мария/Загрузки",
        f"/home/{NAME}",
        f"/Users/{NAME}/src",
        f"/mnt/c/Users/{NAME}/src",
        f"\\\\wsl$\\Ubuntu\\home\\{NAME}\\src",
    ],
)
@pytest.mark.parametrize("form", ["§", "See §.", "`§`", "**§**", 'a="§"', "[a](file:///§)"])
def test_a_machine_path_is_found(form, path):
    text = form.replace("/§" if path[0] == "/" and "/§" in form else "§", path)
    (hit,) = PATHS.find(text)
    assert not hit.doubtful
    assert hit.passage == text[hit.start : hit.end]
    assert hit.passage.lstrip("/") == path.lstrip("/")
    assert NAME not in hit.what


@pytest.mark.parametrize("path", ["E:\\games\\x", "D:/Notes/Моя", "\\\\nas01\\share\\a.txt"])
def test_other_drive_and_network_paths_are_doubtful(path):
    assert [(hit.passage, hit.doubtful) for hit in PATHS.find(f"in {path} now")] == [(path, True)]


@pytest.mark.parametrize(
    "text",
    [
        "D:/path/to/kb `D:\\…` C:\\ C:\\Users\\… /home/... /home/…",
        "/home/user/kb /Users/username /home/runner/work /home/$USER /home/<name>/x",
        "C:\\Users\\<name>\\x C:\\Users\\%USERNAME%\\x C:\\Users\\Public\\x C:\\Program Files\\x",
        f"https://x.org/home/{NAME} https://x.org/#/home/{NAME} https://x.org/work/a /users/42",
        f"knowledge/work/a.md ../work/a ./home/{NAME} [a](/work/a.md) /workshop /srv/kb/team-2",
        "and/or 1/2 ../near \\\\n\\\\t",
    ],
)
def test_placeholder_paths_and_urls_pass(text):
    assert PATHS.find(text) == []


TERMS = DenyTerms(["Проект Сокол", "Blue Falcon", "C++", "Орёл", "Новая Заря", "acme.io", " "])


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("о ПРОЕКТЕ «Соколе»", 1),
        ("проекта\n> Сокола", 1),
        ("Проект **Со**кол", 1),
        ("проект Со\u00adко\u0301л", 1),
        (quote("в проект сокол"), 1),
        ("knowledge/проект-сокол/a.md", 1),
        ("a/blue_falcon_v2.png", 2),
        ("BlueFalcon", 2),
        ("blue&nbsp;fal&#99;ons", 2),
        ("[Blue](a.md) <b>Falcon</b>'s", 2),
        ("Blue Fal\u200bcon", 2),
        ("in c++17", 3),
        ("орел", 4),
        (unicodedata.normalize("NFD", "Орёл"), 4),
        ("с Орлом", 4),
        (unicodedata.normalize("NFD", "Новой Зари"), 5),
        ("me@ACME.io", 6),
    ],
)
def test_a_denied_term_is_found(text, entry):
    (hit,) = TERMS.find(f"First line\n{text}  \nLast line")
    assert hit.what == f"entry {entry} of `deny_terms`"
    assert hit.passage == " ".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "blue falconry",
        "trueblue falcon",
        "Blue. Falcon",
        "blue\n\nfalcon",
        "C, abc++",
        "acmexio",
        "проект Сокольники",
        "Орлан",
        "подпроект Сокол",
    ],
)
def test_only_whole_terms_are_denied(text):
    assert TERMS.find(text) == []


def test_the_real_corpora_raise_no_false_alarm():
    def hits(find, corpus):
        files = shared(f"corpora/{corpus}").rglob("*.md")
        return [hit for file in files for hit in find(file.read_text("utf-8")) if not hit.doubtful]

    assert hits(find_secrets, "") == []
    assert len(hits(MachinePaths([]).find, "kb-public")) == 3
