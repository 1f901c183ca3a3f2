"""Every secret here is made up, and built from parts so that no scanner takes it for real."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxdu.io.secrets import MASK, masked
from ctxdu.model.text import one_line

RANDOM = "q7Zk" + "2Vw9" + "Xb4N" + "m8Rt" + "5Lc3" + "Hd6J"
TOKEN = "gh" + "p_" + RANDOM + RANDOM[:12]
SLASHED = f"{RANDOM}/K7+{RANDOM[:12]}"
PLAIN = "hunter" + "2"
SECRETS = [
    ("postgres://app:{}@db/x", "p@ss" + "@w0rd"),
    ("amqp://admin:{}@mq:5672", "admin"),
    ("smtp://me@corp.io:{}@mail.corp.io", PLAIN),
    ("redis://:{}@cache", "a#b?" + "c"),
    ("authorization: bearer {}", RANDOM.lower()),
    ("AUTHORIZATION:   BEARER   {}", RANDOM),
    ("curl -H 'Authorization: Basic {}' x", "YWRtaW46" + "YWRtaW4="),
    ('{{"Authorization": "Token {}"}}', RANDOM),
    ("curl -s -u admin:{} host", PLAIN),
    ("X-Api-Key: {}", RANDOM),
    ("aws_secret_access_key   = {}", SLASHED),
    ("AWS_SECRET_ACCESS_KEY\t=\t{}", SLASHED),
    ('"SecretAccessKey": "{}",', SLASHED),
    ("DB_PASSWORD={}", PLAIN),
    ("DB_PASSWORD={}\r\nPORT=1", "swordfish"),
    ("DB_PASSWORD={}", "S3cr3t!" + "#&x"),
    ("DB_PASSWORD={}", "Tr0ub(" + "4dor"),
    ("DB_PASSWORD={}", "correct.horse" + ".battery"),
    ("DB_PASS = {}", PLAIN),
    ("export DB_PASSWORD='{}'", "correct horse battery"),
    ('export Db_Password="{}" # live', "swordfish"),
    ("     3→DB_PASSWORD={}\n     4→A=1", "swordfish"),
    ("     3\tdb_password={}\n", "swordfish"),
    (".env:3:JWT_SECRET={}", "purple-monkey"),
    ("PGPASSWORD={} psql", "swordfish"),
    ("STRIPE_KEY={}", RANDOM),
    ("db:\n  password: {}\n", "swordfish"),
    ("db:\n  password: {} # live\n", "swordfish"),
    ("  POSTGRES_PASSWORD: {}\n", "MyPass" + "123"),
    ("  - MYSQL_ROOT_PASSWORD={}\n", "root"),
    ('[db]\npassword = "{}"', "swordfish"),
    ("[db]\npassword = {}", PLAIN),
    ("spring.datasource.password={}", "swordfish"),
    ('{{"clientSecret":"{}"}}', RANDOM),
    ("{{'password': '{}'}}", PLAIN),
    ('api_key: str = "{}"', RANDOM),
    ('token := "{}"', RANDOM),
    ("login --password {} --verbose", PLAIN),
    ("login --password={}", "swordfish"),
    ("Server=x;Pwd={};Database=y", "swordfish"),
    ("https://h/x?access_token={}&page=2", RANDOM),
    ("//registry/:_authToken={}", RANDOM),
    ("\x1b[32m{}\x1b[0m", TOKEN),
    ("\x1b[1;31mDB_PASSWORD\x1b[m\x1b[K={}", PLAIN),
    ("\x1b[32mDB_PASSWORD\x1b[0m={}", "swordfish"),
    ("key→{}", TOKEN),
    ("key%3D{}", TOKEN),
    ("İİ password: {}", PLAIN),
    ("https://hooks.slack.com/services/{}", f"T01/B02/{RANDOM}"),
]
HARMLESS = [
    "password = get_password()",
    "password = password",
    "self.password = new_password",
    "connect(password=password, token=token2)",
    "connect(\n    password=value\n)",
    "PASSWORD = os.environ['PASSWORD']",
    "connect(PASSWORD=settings.DB_PASSWORD)",
    "token: str",
    "    password: str\n",
    "  password: string;\n",
    "password: Optional[str] = None",
    "password: SecretStr",
    "if password == 'a1' or token != other:",
    "const token = await this.auth.getToken2();",
    "secret = base64.b64decode(data)",
    "DB_PASSWORD=${DB_PASSWORD}",
    "DB_PASSWORD=$PASS",
    'DB_PASSWORD="$(cat file)"',
    "DB_PASSWORD=\nPORT=5432",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=your-api-key",
    "API_KEY=<key>",
    "PASSWORD=********",
    'ACCESS_TOKEN = "access_token"',
    '{"password": "Enter a password", "max_tokens": 12345678, "token": 12345678}',
    "PWD=/home/me/app2",
    "--- PASS: TestParseLogLevel (0.00s)",
    "Authorization: Bearer $TOKEN",
    "Authorization: Bearer YOUR_TOKEN",
    "the bearer authentication-scheme",
    "postgres://user:password@host postgres://u:${PW}@host http://localhost:8080/@me",
    "The password: it must be long.",
]


def as_json(text):
    return json.dumps(text).replace("/", "\\/")


@pytest.mark.parametrize(("form", "secret"), SECRETS)
def test_a_secret_is_masked_in_text_in_json_and_in_json_within_json(form, secret):
    text = form.format(secret)
    expected = form.format(MASK)
    assert masked(text) == expected
    assert masked(expected) == expected
    assert json.loads(masked(as_json(text))) == expected
    assert json.loads(json.loads(masked(json.dumps(json.dumps(text))))) == expected


@pytest.mark.parametrize("text", HARMLESS)
def test_code_and_placeholders_are_left_alone(text):
    assert masked(text) == text
    assert masked(as_json(text)) == as_json(text)


@pytest.mark.parametrize("form", ["x://app:{}@db", 'DB_PASSWORD="{}"', "Bearer {}", "gh" + "p_{}"])
def test_a_label_cut_in_the_middle_of_a_secret_does_not_show_it(form):
    for width in range(20, 50):
        label = one_line(form.format(RANDOM * 3), width)
        assert RANDOM[:7] not in masked(label)
        assert RANDOM[:7] not in masked(json.dumps(label))


PIECES = ["password", "DB_PASSWORD=", "token", ":", "=", " ", '"', "'", "\\", "/", "\n", "→", "…"]
PIECES += ["x://u:", "@", ",", PLAIN, TOKEN, "Bearer ", "-----BEGIN PRIVATE" + " KEY-----", "u"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)


@given(st.dictionaries(TEXTS, TEXTS | st.integers() | st.lists(TEXTS, max_size=2), max_size=3))
def test_masked_json_stays_valid(data):
    for text in (as_json(data), json.dumps(data, ensure_ascii=False, separators=(",", ":"))):
        assert isinstance(json.loads(masked(text)), dict)
