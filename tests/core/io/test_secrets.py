"""Every secret here is made up, and built from parts so that no scanner takes it for real."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxdu.io.secrets import MASK, masked
from ctxdu.model.text import one_line
from ctxdu.sources import load
from support.logs import ClaudeLog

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
    ("curl -H 'Cookie: theme=dark; sessionid={}; lang=en' x", RANDOM),
    ("Set-Cookie: _app={}; Path=/; HttpOnly", RANDOM),
    ('{{"Cookie": "PHPSESSID={}"}}', PLAIN),
    ("curl -s -b 'sid={}' x", RANDOM),
    ("- name: DB_PASSWORD\n  value: {}\n- name: PORT\n  value: 80", "swordfish"),
    ('  7→- name: API_TOKEN\n  8→  value: "{}"', RANDOM),
    ("+  - name: DB_PASSWORD\r\n+    value: '{}'", PLAIN),
    ('{{"name": "DB_PASSWORD", "value": "{}"}}', PLAIN),
    ("ParameterKey=DbPassword,ParameterValue={}", PLAIN),
    ('<add key="ApiKey" value="{}"/>', RANDOM),
    ("<server><password>{}</password></server>", "swordfish"),
    ('<wsse:Password Type="text">{}</wsse:Password>', PLAIN),
    ("<apiKey><![CDATA[{}]]></apiKey>", SLASHED),
    ("<password>\n  {}\n</password>", PLAIN),
    ('<property name="connection.password">{}</property>', PLAIN),
    ("<name>db.password</name>\n<value>{}</value>", PLAIN),
    ("mysql -h db -P3306 -u root -p{} app", "swordfish"),
    ("mysqldump -u root \\\n  -p'{}' app", "two words"),
    ("sshpass -p {} ssh -p 22 me@host", PLAIN),
    ('sshpass -p "{}" ssh host', PLAIN),
    ("docker login -u me -p {} registry.io", RANDOM),
    ("redis-cli -h cache -a {} ping", PLAIN),
    ("sqlcmd -S db -U sa -P '{}'", PLAIN),
    ("openssl rsa -passin pass:{} -in a", PLAIN),
    ("aws configure set aws_secret_access_key {} --profile a", SLASHED),
    ("npm config set _authToken {}", RANDOM),
    ("FROM x\nENV API_KEY {}\nRUN y", RANDOM),
    ("set -gx DB_PASSWORD {}", "swordfish"),
    ("define('DB_PASSWORD', '{}');", "swordfish"),
    ("CREATE ROLE app LOGIN PASSWORD '{}';", "swordfish"),
    ("alter user app with password '{}';", PLAIN),
    ("CREATE USER 'a'@'%' IDENTIFIED BY '{}';", PLAIN),
    ("machine host.io\n  login me\n  password {}\n", "swordfish"),
    ("The password is {}.", PLAIN),
    ("my API key is `{}`", RANDOM),
    ("password:\n  {}\nport: 1", PLAIN),
    ("[db]\npassword = {}\n", "swordfish"),
    ("login --password {} --verbose", "swordfish"),
    ('{{"password": "{}"}}', "Blue h0rse" + " Staple"),
    ("db: password: {} port: 1", "swordfish"),
]
HARMLESS = [
    "password = get_password()",
    "password = password",
    '{"password": "Use at least 8 characters"}',
    "const password = input\n",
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
    '{"password": "Contraseña", "new_password": "新しいパスワード", "db_password": "Senha"}',
    '<string name="password">Пароль</string>',
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password",
    "- name: DB_PASSWORD\n  value: ${DB_PASSWORD}",
    "<code>ftp://<user>:<password>@host</code> <password>${env.PW}</password>",
    "mysql -u root -p app && mkdir -pv out",
    "docker run --name mysql -p 3306:3306 mysql",
    "docker run --name mysql -p3306:3306 mysql",
    "docker login --password-stdin -u me; sshpass -p $PASS ssh -p 22 host",
    "aws configure set region eu-west-1\nENV TOKEN_LIMIT 4096",
    "Cookie: theme=dark; sessionid=<id>",
    "The password is hashed, and the key is sha256.",
    "password:\n  minLength8: true",
    "Use the --password flag to log in.",
]


CUT_FORMS = ["<password>{}</password>", "name: DB_PASSWORD\n value: {}", "sshpass -p '{}'"]
CUT_FORMS += ["Cookie: sessionid={}", "ENV API_KEY {}", "PASSWORD '{}'"]
BEGIN, END = (f"-----{side} RSA PRIVATE" + " KEY-----" for side in ("BEGIN", "END"))
KEY_LINES = [BEGIN, *[(SLASHED * 2)[:64]] * 3, RANDOM[:12], END]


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


@pytest.mark.parametrize(("form", "secret"), SECRETS)
def test_a_secret_is_masked_in_the_label_that_a_transcript_makes_of_it(form, secret):
    text = form.format(secret)
    log = ClaudeLog()
    log.ask(text)
    log.use("Bash", {"command": text}, "ok")
    log.say(text)
    labels = masked("\n".join(item.label for item in load(log.save()).items()))
    assert "You: " in labels
    assert secret not in labels or secret in form


@pytest.mark.parametrize("text", HARMLESS)
def test_code_and_placeholders_are_left_alone(text):
    assert masked(text) == text
    assert masked(as_json(text)) == as_json(text)


@pytest.mark.parametrize(
    "form", ["x://app:{}@db", 'DB_PASSWORD="{}"', "Bearer {}", "gh" + "p_{}", *CUT_FORMS]
)
def test_a_label_cut_in_the_middle_of_a_secret_does_not_show_it(form):
    for width in range(20, 50):
        label = one_line(form.format(RANDOM * 3), width)
        assert RANDOM[:7] not in masked(label)
        assert RANDOM[:7] not in masked(json.dumps(label))


@pytest.mark.parametrize(
    "rules", ["\n\n## Rules\n\nAlways run the tests.\n", " and ", "\nNote: no\n"]
)
def test_prose_that_mentions_the_lines_around_a_key_stays(rules):
    text = f"A key starts with {BEGIN}{rules}{END} ends it."
    assert masked(text) == text
    assert masked(as_json(text)) == as_json(text)


@pytest.mark.parametrize("joint", ["\n", "\r\n", " ", "\n    ", "\n  12→"])
def test_a_key_is_one_mask(joint):
    text = f"Before {joint.join(KEY_LINES)} after"
    assert masked(text) == json.loads(masked(as_json(text))) == f"Before {MASK} after"


@pytest.mark.parametrize("form", ["> {}", "# {}", "+{}", "id.pem:3:{}", '"{}\\n" +', "'{}',"])
@pytest.mark.parametrize("lines", [KEY_LINES, KEY_LINES[1:], KEY_LINES[:-1]])
def test_a_key_is_masked_whatever_stands_around_its_lines(form, lines):
    text = "\n".join(map(form.format, lines))
    assert RANDOM[:7] not in masked(text) + json.loads(masked(as_json(text)))


def test_a_password_that_is_a_json_number_is_masked():
    text = '{"password": 481516, "port": 5432}'
    assert json.loads(masked(text)) == {"password": MASK, "port": 5432}
    assert json.loads(masked(as_json(text))) == masked(text)


PIECES = ["password", "DB_PASSWORD=", "token", ":", "=", " ", '"', "'", "\\", "/", "\n", "→", "…"]
PIECES += ["x://u:", "@", ",", PLAIN, TOKEN, "Bearer ", "-----BEGIN PRIVATE" + " KEY-----", "u"]
PIECES += ["mysql -p", "sshpass -p ", "Cookie: sid=", "<password>", "</password>", "PASSWORD "]
PIECES += ["name: DB_PASSWORD", "value", "ENV API_KEY ", "password is ", END, KEY_LINES[1]]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)


@given(st.dictionaries(TEXTS, TEXTS | st.integers() | st.lists(TEXTS, max_size=2), max_size=3))
def test_masked_json_stays_valid(data):
    for text in (as_json(data), json.dumps(data, ensure_ascii=False, separators=(",", ":"))):
        assert isinstance(json.loads(masked(text)), dict)


@pytest.mark.parametrize("line", ["ghp_" + "a1B2" * 9, "mysql -u root -pS3cr3tPassw0rd"])
def test_a_secret_in_a_huge_log_of_like_lines_is_masked(line):
    routine = "".join(f"worker {number} is ready\n" for number in range(60_000))
    assert line[-10:] not in masked(f"{routine}{line}\n{routine}")
