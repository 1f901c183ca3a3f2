"""Tells a secret from the code, prose or placeholder that may stand after the same name."""

import re
from typing import NamedTuple

from ctxdu.io.secrets.syntax import is_placeholder

# Names, in lower case and with _ between their words. People choose passwords, so any word may be
# one. Machines make tokens, and `token` has other meanings, so those must look random.
_PASSWORD_NAME = r"(?:passw(?:or)?d|passphrase|(?:^|_)(?:pass|pwd))$"
_LOGIN_NAME = r"(?:db|database|sql|redis|smtp|mail|ftp|admin|user|auth|root)_(?:pass|pwd)$"
_SECRET_NAME = (
    r"(?:secret(?:_key_base)?|(?:api|access|secret|private|auth|encryption|signing|master|license"
    r"|account|subscription|admin|app|client|role|service|session)_?key)$"
)
_TOKEN_NAME = r"(?:token|credentials?|(?:^|_)auth|authorization)$"
_HARMLESS_NAME = r"(?:page|next|continuation|cursor|public|publishable)_(?:token|key)$|^pwd$"
_NO_VALUE = (
    r"(?i)true|false|null|none|nil|undefined|yes|no|on|off|required|optional|empty|unset|"
    r"str|string|bytes|bool|boolean|int|number|text|any|unknown|object|include|omit|same-origin"
)
_PATH = r"(?:~|\.{1,2})?\\*/[a-z.]+\\*/|\.{1,2}/|[a-z]+:\\*/|[\w/.-]+\.(?:json|pem|key|txt|ya?ml)\Z"
_CODE = (
    r"[!&*@:-]{0,2}[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_][\w$]*+)*+"
    r"(?:[(\[<]|![(\[]|,\w+=)"  # A call, an index or a type.
    r"|[!&*]?[A-Za-z_]{1,20}\d?(?:(?:\??\.|::|->)[A-Za-z_]++\d{0,2})++!?\Z"  # An attribute.
    r"|[!&*@][A-Za-z_]+\Z"
)
_LOOKUP = r"(?:os|process|env|settings|config|self|args)[.\[]|[a-z_.]+\([a-z_]*\Z"
_VARIABLE_NAME = r"[A-Z][A-Z\d]*+(?:_[A-Z\d]++)+"
_SAYS_WHAT_IT_IS = r"(?i)pass|pwd?\b|secret|token|key"
_TRANSLATIONS = (
    r"(?i)contraseña|\bsenha|kennwort|wachtwoord|hasło|heslo|geslo|lozinka|jelszó|\bparol[aă]\b"
    r"|salasana|lösenord|adgangskode|contrasenya|şifre|kata sandi|mật khẩu|парол|κωδικ"
    r"|密码|密碼|パスワード|비밀번호|รหัสผ่าน|पासवर्ड|סיסמ|مرور|رمز"
)
# All three are chosen: below them, more that matches is code or an example than a secret.
_SHORTEST_PASSWORD = 3
_SHORTEST_TOKEN = 8
_SHORTEST_ANY_KEY = 20


class Setting(NamedTuple):
    name: str
    sign: str
    value: str
    is_quoted: bool
    is_tight: bool
    """No space stands around the sign."""
    is_cut: bool
    is_in_a_list: bool
    """As in a query or a connection string."""
    is_indented: bool
    is_whole_line: bool
    stands_apart: bool
    """It is within a line, but no sentence or expression goes on after it."""

    @classmethod
    def of_pair(cls, name: str, value: str, *, is_cut: bool) -> "Setting":
        """A name and a value in a form that holds no code, so the value is as good as quoted."""
        return cls(
            name=name,
            sign="=",
            value=value,
            is_quoted=True,
            is_tight=True,
            is_cut=is_cut,
            is_in_a_list=False,
            is_indented=False,
            is_whole_line=False,
            stands_apart=False,
        )


def is_secret(setting: Setting) -> bool:
    value = setting.value
    if not value or not (setting.sign or setting.name.startswith("--")):
        return False
    if _stands_for_a_value(value) or _is_code(setting):
        return False

    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", setting.name).lower()
    is_random = looks_random(value) and (len(value) >= _SHORTEST_TOKEN or setting.is_cut)
    if re.search(_HARMLESS_NAME, name) and not setting.is_in_a_list:
        return False
    if re.search(_PASSWORD_NAME, name):
        if _is_a_label(value) and not _is_variable(setting):
            return False
        is_surely_one = "passw" in name or "phrase" in name or _is_variable(setting)
        if is_surely_one or setting.is_in_a_list or re.search(_LOGIN_NAME, name):
            return is_random or _is_password(setting)
        return is_random and setting.is_quoted  # Tests and compilers have a "pass" too.
    if re.search(_SECRET_NAME, name) or re.search(_TOKEN_NAME, name):
        is_long = len(value) >= _SHORTEST_TOKEN
        is_chosen = _is_variable(setting) or name.endswith(("_secret", "_secret_key"))
        is_chosen = is_chosen or setting.name.endswith(("SECRET", "SECRET_KEY"))
        return is_random or (is_long and is_chosen and _is_password(setting))
    # As in STRIPE_KEY. In lower case, a key is nearly always that of a map or a cache.
    return setting.name.endswith("_KEY") and is_random and len(value) >= _SHORTEST_ANY_KEY


def is_password_here(value: str) -> bool:
    """For a place where nothing but a password can stand."""
    is_its_name = value.lower() in ("password", "pass", "pwd", "token")
    return len(value) >= _SHORTEST_PASSWORD and not is_its_name and not _stands_for_a_value(value)


def _stands_for_a_value(value: str) -> bool:
    is_a_name = re.fullmatch(_NO_VALUE, value) or re.fullmatch(_VARIABLE_NAME, value)
    return bool(is_a_name or is_placeholder(value) or re.match(_PATH, value))


def looks_random(value: str) -> bool:
    """Unlike a name in code, which is words with at most a short number in it."""
    if " " in value or not value.isascii():
        return False
    if re.search(r"[A-Za-z]", value) and re.search(r"\d{3}|\d[A-Za-z]{1,8}\d", value):
        return True
    capitals = len(re.findall(r"[a-z][A-Z]|[A-Z]{2}[a-z]|\d[A-Za-z]", value))
    return capitals >= 3 and capitals * 6 >= len(value)


def _is_variable(setting: Setting) -> bool:
    """As in a shell or a .env file."""
    return setting.name.isupper() and setting.sign == "=" and setting.is_tight


def _is_code(setting: Setting) -> bool:
    if setting.is_quoted:
        return False
    is_alone = setting.stands_apart or (setting.is_whole_line and not setting.is_indented)
    if _is_variable(setting) and is_alone:
        # In a .env file, a password may hold dots and brackets.
        return bool(re.match(_LOOKUP, setting.value))
    return bool(re.match(_CODE, setting.value))


def _is_password(setting: Setting) -> bool:
    value = setting.value
    if len(value) < _SHORTEST_PASSWORD:
        return False
    if _is_variable(setting):
        return value.lower() != setting.name.lower().rpartition("_")[2]
    is_words = bool(re.fullmatch(r"(?:[^\W\d]|[ .,:'-])+", value))
    if is_words and _names_a_secret(value):
        return False
    if setting.is_quoted:
        is_sentence = " " in value and not value.islower()
        return not is_sentence or bool(re.search(r"[A-Za-z][\d@#$^*]+[A-Za-z]|[a-z]\d", value))
    if not is_words:
        return bool(re.search(r"\d|\w[!@#$%^&*]", value))
    # A plain word might be a variable or prose, so it counts only where code would not put it.
    is_one_word = value.isalpha() and value.islower()
    if setting.stands_apart and is_one_word:
        return True
    if setting.sign == ":":
        return setting.is_whole_line and (value.islower() or setting.name.isupper())
    if setting.sign != "=":
        return False
    is_property = setting.is_whole_line and not setting.is_indented
    if not setting.is_tight:
        return is_property and is_one_word
    return is_property or setting.name.startswith("--") or setting.is_in_a_list


def _is_a_label(value: str) -> bool:
    """As in a file of translations, where the value is the word for a password."""
    words = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), value)
    return not re.search(r"[\d_!@#$%^&*]", words) and bool(re.search(_TRANSLATIONS, words))


def _names_a_secret(value: str) -> bool:
    """As `new_password` does, and `supersecret` does not."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value)
    return any(re.match(_SAYS_WHAT_IT_IS, word) for word in words)
