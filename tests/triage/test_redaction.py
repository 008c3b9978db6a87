import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks import redact

PLACES = [
    "GITHUB_TOKEN={} pytest",
    "export DB_PASSWORD='two {}'",
    "PGPASSWORD={} psql",
    "STRIPE_KEY={}",
    "API_KEY_PROD={}",
    "DB_PASSWORD_2: {}",
    "PASS={}",
    "JWT={}",
    "密码：{}",
    "<password>{}</password>",
    "app:{}@tcp(db:3306)/shop",
    "redis://{}@cache",
    "Authorization: Negotiate {}",
    'curl -b "sid={}" example.com',
    "deploy --private-key {}",
    "gh secret set DEPLOY --body {}",
    "echo {} | docker login --password-stdin",
    "printf '%s' '{}' | wrangler secret put DEPLOY",
    "kubectl create secret generic db --from-literal=url={}",
    "openssl rsa -passin pass:{}",
    "aws_secret_access_key = {}",
    "aws configure set aws_secret_access_key {}",
    '{{"password": "{}"}}',
    '{{\\"apiKey\\": \\"{}\\"}}',
    "client_secret: {}",
    "Server=db;Pwd={};",
    "postgres://app:{}@db/shop",
    "redis://:a@b/{}@cache:6379",
    "https://example.com/a?access_token={}&page=2",
    "https://example.com/a?key={}",
    "https://example.com/a?X-Amz-Signature={}",
    "curl -H 'Authorization: Basic {}'",
    'curl -H "X-Api-Key: {}"',
    "curl -u ana:{} example.com",
    "Cookie: theme=dark; session={}",
    "Bearer {}",
    "deploy --token {}",
    "deploy --db-password={}",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh box",
    "docker login -u ana -p {}",
    "ALTER USER ana PASSWORD '{}'",
    "my password is {}",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
    "-----BEGIN RSA PRIVATE KEY-----\n{}",
    "https://hooks.slack.com/services/T0/B0/{}",
    "https://{}@example.com/shop.git",
    *(f"found {prefix}{{}} here" for prefix in ("ghp_", "github_pat_", "glpat-", "sk-ant-", "xoxb-", "hf_", "AIza")),
    "found eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.{}",
]


@pytest.mark.parametrize("place", PLACES)
@given(st.text("abcXYZ0189", min_size=30, max_size=60).map("q7".__add__))
def test_a_secret_is_masked_once_and_for_all(place, secret):
    clean = redact(place.format(secret))
    assert secret[:8] not in clean
    assert secret[-8:] not in clean
    assert redact(clean) == clean


@pytest.mark.parametrize("text", ["PASSWORD=cat", "password: swordfish", "--password swordfish", "TOKEN=abc"])
def test_a_weak_secret_is_masked_too(text):
    assert redact(text).endswith("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: '}'",
        "FATAL: password authentication failed for user shop",
        "pytest tests/test_token.py::test_password::case -k 'token and secret'",
        "GITHUB_TOKEN=$TOKEN gh pr list",
        "PWD=/srv/shop max_tokens=4096",
        "http://localhost:5173/@vite/client",
        "git@example.com:shop/app.git 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "docker login --password-stdin",
        "npm run task-runner-for-the-whole-project",
        "KeyError: 'address_line_1'",
        "Tests passed: 12, bypass=true",
        "error: 1Password: failed to fill whole buffer",
        "--- PASS: TestTotal (0.00s)",
        "TOKEN_LIMIT=4096 SSH_KEY_PATH=/home/ana/.ssh/id_ed25519",
        "echo $TOKEN | docker login --password-stdin",
        "ssh-keygen -t ed25519 -N '' -f key",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
