"""Take secrets out of text before it is stored, shown or sent.

This runs on most events, so a pattern is compiled and run only when the text holds one of its cues. Each pattern either
bounds its repeats or consumes what it reads, which keeps the time linear.
"""

import re

from agent_jev_hooks.signals.excerpt import compiled

MASK = "[redacted]"

_NOT_SECRET = r"(?!\[redacted\]|[\"']?\$[{(A-Za-z_])"  # Already masked, or only the name of a variable.
_QUOTED = r"""\\"[^\\\n]{1,4096}+\\"|"(?:[^"\\\n]|\\.){1,4096}+"|'[^'\n]{1,4096}+'"""
_VALUE = rf"""{_NOT_SECRET}(?P<secret>{_QUOTED}|["']?[^\s"'&;]++)"""
_RANDOM = r"(?=[\"'\\]{0,2}(?:[\w+/.~=-]{20}|(?=[\w+/.~=!@#%^*-]{8})\S{0,20}?\d))"
_PASSWORD = r"(?:(?<!\b1)pass(?:word|wd|phrase)|(?<=[_.-])(?:pass|pw)|(?<=[_;])pwd|passwort|密码|(?-i:\bPASS(?==)))"
_CREDENTIAL = (
    r"(?:secret|token|credentials?|(?<![a-z])auth|(?<=[_.-])(?:key|pat|dsn)|secret[_-]key[_-]base"
    r"|(?:api|access|secret|private|account|signing|encryption|licen[cs]e|master)key|(?<![a-z])(?:jwt|mnemonic))"
)
# A name that goes on, as in `API_KEY_PROD`. Its value must look random, since `TOKEN_LIMIT` is no secret.
_QUALIFIED = r"(?:password|secret|token|[_-]key)(?![_-](?:file|path|dir|ur[il]|name|id)\b)[_-]\w{1,24}+"
_NAMES = ("pass", "pw", "secret", "token", "credential", "auth", "key", "_pat", "_dsn", "jwt", "mnemonic", "密码")

_TOKENS = {
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"): r"(?:gh[pousr]|github_pat)_\w{16,}",
    ("glpat-", "glrt-", "gldt-", "glptt-"): r"gl(?:pat|rt|dt|ptt)-[\w.-]{16,}",
    ("sk-",): r"sk-(?=[\w-]{0,40}[\dA-Z])[\w-]{20,}",
    ("k_live_", "k_test_", "whsec_"): r"(?:[sr]k_(?:live|test)|whsec)_\w{10,}",
    ("akia", "asia"): r"A[KS]IA[A-Z\d]{16}\b",
    ("aiza", "ya29.", "gocspx-"): r"(?:AIza|ya29\.|GOCSPX-)[\w.-]{20,}",
    ("xox", "xapp-"): r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    ("eyj",): r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    ("npm_", "hf_", "gsk_", "xai-", "pplx-", "r8_"): r"(?:npm_|hf_|gsk_|xai-|pplx-|r8_)[A-Za-z\d]{30,}",
    ("sb_secret_", "atatt3", "ntn_", "figd_", "nvapi-", "tvly-", "vcp_", "pmak-", "ops_ey", "dp.pt.", "dp.st."): (
        r"(?:sb_secret_|ATATT3|ntn_|figd_|nvapi-|tvly-|vcp_|PMAK-|ops_ey|dp\.[ps]t\.)(?=[\w.-]{0,40}\d)[\w.=-]{24,}"
    ),
    (":aa",): r"\d{8,10}:AA[\w-]{30,}",
    ("pypi-", "hvs.", "sg."): r"(?:pypi-Ag|hvs\.|SG\.(?=[\w-]{22}\.))[\w.-]{24,}",
    ("dop_v1_", "shpat_", "sbp_", "lin_api_", "dckr_pat_", "sntrys_", "glsa_", "tskey-", "age-secret-key-"): (
        r"(?:dop_v1_|shpat_|sbp_|lin_api_|dckr_pat_|sntrys_|glsa_|tskey-|AGE-SECRET-KEY-)[\w-]{20,}"
    ),
}

# Cues, in lower case, and the pattern whose group `secret` is masked.
_PATTERNS = {
    ("private key",): (r"(?s)(?P<secret>-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z\d ]{0,40}-----|\Z))"),
    ("://",): rf"""://[^\s:/"']{{0,128}}+:(?!\d{{1,5}}[/?#,]){_NOT_SECRET}(?P<secret>[^\s"<>]{{1,256}})@(?=[\w\[])""",
    ("@tcp(",): r":(?P<secret>[^\s:@\"']{1,256}+)@tcp\(",
    ("http", "redis"): r"://(?P<secret>[\w.~%-]{20,256}+)(?=@|:x-oauth-basic@|:\[redacted\]@|:@)",
    ("hooks.slack.com", "/api/webhooks/", "telegram.org/bot"): (
        r"(?:hooks\.slack\.com/\w{1,12}/|/api/webhooks/|telegram\.org/bot)(?P<secret>[\w/:-]{20,})"
    ),
    ("sig=", "signature="): r"(?i)[?&](?:sig|[\w-]{0,12}signature)=(?P<secret>[\w%+/=.-]{12,})",
    ("authorization",): (
        rf"(?i)authorization[\\\"']{{0,2}} ?[:=] ?[\\\"']{{0,2}}+"
        rf"(?:(?:bearer|basic|token|apikey|bot) |(?:[a-z\d-]{{2,16}} )?{_RANDOM})"
        rf"{_NOT_SECRET}(?P<secret>[^\s\"'\\]+)"
    ),
    ("bearer ",): rf"(?i)bearer {_RANDOM}(?P<secret>[\w+/.~=-]+)",
    ("cookie",): rf"(?i)cookie[\"']?[: ] ?[\"']?(?=[\w.-]{{1,64}}=){_NOT_SECRET}(?P<secret>[^\n\"']+)",
    **{cues: rf"(?<![\w-])(?P<secret>{token})" for cues, token in _TOKENS.items()},
    # `name=value` is always masked. After a colon, prose such as "unexpected token: }" is not.
    _NAMES: (
        rf"(?i)(?:{_PASSWORD}[\\\"'\]]{{0,3}} {{0,8}}(?:=>|:=|=(?!=)|[:：](?!:))"
        rf"|{_QUALIFIED}[\\\"'\]]{{0,3}} {{0,8}}[:=] {{0,8}}+{_RANDOM}"
        rf"|{_CREDENTIAL}(?:=(?![=\s])|[\\\"'\]]{{0,3}} {{0,8}}(?:=>|:=|[:=]) {{0,8}}+{_RANDOM})"
        rf"|[?&](?:key|code|pwd)={_RANDOM}) {{0,8}}+{_VALUE}"
    ),
    ("pass", "secret", "token", "key"): (
        rf"(?i)(?:--(?!-)[\w-]{{0,24}}?(?:password|passwd|passphrase|pass|secret|token)"
        r"|--(?!-)[\w-]{0,24}?(?:api|access|secret|private)[_-]?key|api key provided:"
        rf"|-(?:store|key)pass|(?:secret_access_key|session_token|_authtoken)"
        rf"|(?:password|passphrase|secret|token|api key)(?: is)?(?= {_RANDOM}(?![\w.-]{{0,40}}/))"
        rf"|password(?= '[^\s']{{1,128}}')) {{1,8}}+(?![-<|]){_VALUE}"
    ),
    ("password>", "secret>", "token>", "key>"): (
        r"(?i)<\w{0,24}?(?:password|secret|token|apikey|accesskey)>(?!\$\{)(?P<secret>[^<\s]{1,4096}+)</"
    ),
    ("-stdin", "--with-token", "sudo -s", "secret put", "secret set", "chpasswd"): (
        rf"(?:echo(?: -n)?|printf(?: ['\"]?%s['\"]?)?) {_VALUE}(?= ?\|[^\n|;&]{{0,200}}?"
        r"(?:password-stdin|--with-token|sudo -S|secret (?:put|set)|chpasswd))"
    ),
    ("secret set", "--from-literal", "vault login", " pass:", "setx ", "ssh-keygen", "zip "): (
        r"(?:secret set [^\n|;&]{0,200}?(?:-b|--body)[ =]|--from-literal[= ][\w.-]{1,64}=|vault login (?!-)"
        r"|-pass(?:in|out|word)? pass:|setx \w{0,32}(?:KEY|TOKEN|SECRET|PASSWORD) "
        rf"|ssh-keygen [^\n|;&]{{0,200}}?-N (?!''|\"\")|zip (?:-\w{{1,4}} )?-P ){_VALUE}"
    ),
    ("identified by",): rf"(?i)identified by {_VALUE}",
    ("curl",): rf"""\s(?:-[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{{0,128}}+:{_VALUE}""",
    ("curl ",): rf"""\s-b ["']?[\w.-]{{1,64}}={_VALUE}""",
    ("mysql", "mariadb"): rf"(?:mysql|mariadb)[^\n|;&]{{0,200}}? -p{_VALUE}",
    ("sshpass", " login ", "mongo", "redis-cli", "sqlcmd"): (
        r"(?:(?:sshpass|(?:docker|podman|az|registry|oc) login|mongo(?:sh|dump|restore)? )[^\n|;&]{0,200}?(?<= )-p"
        rf"|redis-cli[^\n|;&]{{0,200}}? -a|sqlcmd[^\n|;&]{{0,200}}? -P) ?+(?!\d{{1,5}}:\d){_VALUE}"
    ),
}
_CUES = tuple(dict.fromkeys(cue for cues in _PATTERNS for cue in cues))


def redact(text: str) -> str:
    """`text` with tokens, keys and passwords replaced by `[redacted]`."""
    lowered = text.lower()
    found = {cue for cue in _CUES if cue in lowered}
    if found:
        for cues, pattern in _PATTERNS.items():
            if not found.isdisjoint(cues):
                text = compiled(pattern).sub(_mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
