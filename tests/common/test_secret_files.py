"""Values that no pattern knows: in files of secrets, in other languages, or said in private."""

import pytest

from mori_common.events import scrub_event
from mori_common.harnesses.tool_calls import tool_event
from mori_common.redaction import redact
from mori_common.redaction.repeats import marks_of_private, without_repeats
from tests.ingest.support import read

pytestmark = pytest.mark.no_database
VALUE = "WAREHOUSE=tapir-lake-blue"


def kept(arguments, output=VALUE, tool="Bash"):
    arguments = {"command": arguments} if isinstance(arguments, str) else arguments
    once = scrub_event(tool_event(tool, arguments, output, failed=False))
    assert scrub_event({**once, "kind": "tool"}) == once
    return str(once)


@pytest.mark.parametrize(
    "command",
    [
        *("cat .env", "cd api && head -5 ./.env.local", "sed -n 1,9p deploy/prod.env", "cat .e*"),
        *("bash -lc 'cat .envrc'", "grep WARE .env", "git show HEAD:.env", "type C:\\a\\.ENV"),
        *("cat ~/.netrc", "cat ~/.aws/credentials", "cat ~/.ssh/id_ed25519", "cat tls/site.key"),
        *("cat ~/.kube/config", "jq . acme-service-account.json", "cat prod.tfvars"),
        *("env", "env | sort", "printenv WAREHOUSE", "sudo env -0", "set", "export -p"),
        *("docker exec api env", "kubectl exec api -- printenv", "cat /proc/1/environ"),
        *("echo $WAREHOUSE", "Get-ChildItem Env:", "python -c 'import os; print(os.environ)'"),
        *("git commit -qm wip && cat .env", "gh pr view 3; cat .env", "if grep W .env; then :; fi"),
        *("env 2>/dev/null | grep W", "env -u A | sort", "timeout 5 env", "set 2>&1 | grep W"),
        *("docker compose -f a.yml config", "kubectl get -n prod secret db", "grep W prod.env"),
        *("cat ~/.aws/*", "cat secrets.prod.yaml", "cat prod.env.bak", "cat server.key"),
        *("docker compose config", "python3 - <<E\nprint(open('.env').read())\nE"),
        *(f"echo {VALUE} >> .env", f"cat > .env <<E\n{VALUE}\nE", "sed -i 's/x/tapir-lake/' .env"),
    ],
)
def test_no_command_stores_such_a_value(command):
    assert "tapir" not in kept(command)


@pytest.mark.parametrize(
    ("tool", "arguments", "output"),
    [
        ("Read", {"file_path": "/home/a/my shop/.env"}, VALUE),
        ("Write", {"file_path": ".env", "content": VALUE}, ""),
        ("Edit", {"file_path": ".env.prod", "old_string": "a", "new_string": "tapir"}, VALUE),
        ("read_many_files", {"include": ["a.py", "api/.env"]}, VALUE),
        ("apply_patch", {"input": f"*** Begin Patch\n*** Add File: .env\n+{VALUE}"}, ""),
        ("Grep", {"pattern": "WARE"}, f"a.py:1:stays\napi/.env:2:{VALUE}"),
        ("grep_search", {"pattern": "WARE"}, f"File: .env\nL1: {VALUE}\nFile: a.py\nL1: stays"),
        ("Bash", "rg -C1 WARE", f".env\n1:{VALUE}\n\na.py\n1:stays\n.env-2-{VALUE}"),
        ("Bash", "git diff", f"diff --git a/.env b/.env\n+{VALUE}\ndiff --git a/a b/a\n+stays"),
        ("exec", {"cmd": "cat .env"}, VALUE),
        ("read", {"paths": ["/a b/.env"]}, VALUE),
        ("Bash", "git grep -A1 W HEAD", f"HEAD:.env:{VALUE}\n.env-{VALUE}\nHEAD:a.py:stays"),
        ("Bash", "grep -rn W .", f"./my app/.env:1:{VALUE}\nC:\\x\\.env:1:{VALUE}\na:1:stays"),
        ("Bash", "diff -ru a b", f"diff -ru a/.env b/.env\n+{VALUE}\ndiff -ru a/x b/x\n+stays"),
        ("Bash", "./debug.sh", f"HOME=/root\nPATH=/bin\n{VALUE}"),
    ],
)
def test_nor_does_a_tool_or_a_search(tool, arguments, output):
    stored = kept(arguments, output, tool)
    assert ("tapir" in stored, "stays" in stored) == (False, "stays" in output)


@pytest.mark.parametrize(
    "command",
    [
        *(
            "cat .env.example",
            "cat ~/.ssh/id_rsa.pub",
            "cat src/env.ts",
            "grep -rn process.env src",
        ),
        *("source .env && pytest", "cp .env.example .env && npm test", "env CI=1 pytest"),
        *(
            "docker run --env-file .env app",
            ".env/bin/pytest",
            "python -m venv env",
            "set -e; make",
        ),
        *("git add .env && git commit -m 'Stop reading .env'", "ssh -i key.pem host uptime"),
        *("grep -rn 'item.key' src", "jq '.items[].key' a", "python -c 'print(len(set(a)))'"),
        *("echo $NODE_ENV && npm test", "export $(cat .env | xargs) && npm test"),
        *("npx dotenv -e .env.test -- jest", "curl --cacert ca.pem a", "sudo ssh -i k.pem a ls"),
        *("KUBECONFIG=~/.kube/config kubectl get pods", "cat .azure/pipelines/ci.yml"),
        'git commit -m "$(cat <<\'EOF\'\nIgnore ".env" files\nEOF\n)" && git push',
        *("pytest; echo $?", "echo $PATH", "jq .key a.json", "export CI=1; make", "ls -la .env"),
    ],
)
def test_what_only_uses_or_resembles_one_keeps_its_output(command):
    assert "tapir" in kept(command)


def test_a_command_that_only_reads_one_is_itself_kept():
    assert "grep -i ^PORT= .env" in kept("grep -i ^PORT= .env")


@pytest.mark.parametrize(
    "text",
    ["пароль: Тапир7731!", "пароль: тапирлес", "password: тапир7731", "数据库密码是tapir7731"],
)
def test_a_password_may_be_in_another_script_too(text):
    assert redact(text).endswith("[REDACTED:secret]")


def test_nor_does_an_ingested_transcript_hold_them():
    call = '{"type":"tool_use","id":"1","name":"Bash","input":{"command":"cat .env"}}'
    result = f'{{"type":"tool_result","tool_use_id":"1","content":"{VALUE}"}}'
    turns = [
        ("user", '"<private>We are buying Globex</private> Look."'),
        ("assistant", f"[{call}]"),
        ("user", f"[{result}]"),
        ("assistant", '"Globex is done, in tapir-lake."'),
    ]
    lines = (f'{{"type":"{r}","sessionId":"t","message":{{"content":{c}}}}}' for r, c in turns)
    parts = str(read("t.jsonl", "\n".join(lines)).parts)
    assert [word in parts for word in ("tapir", "Globex", "is done")] == [False, False, True]


@pytest.mark.parametrize(
    "form",
    [
        *("contraseña: {}", "La CONTRASEÑA={}", "DB_SENHA={}", "пароль: {}", "Пароль от базы: {}"),
        *(
            "数据库密码：{}，请保密",
            "パスワード: {}",
            "비밀번호: {}",
            "Kennwort: {}",
            "hasło = '{}'",
        ),
        *('"senha": "{}"', "wachtwoord: {}", "mot de passe : {}", "ТОКЕН={}", "API密钥：{}"),
    ],
)
@pytest.mark.parametrize("value", ["Tr0ub4dor&3x", "tapir-lake-7731"])
def test_a_password_is_known_by_its_name_in_other_languages(form, value):
    assert redact(form.format(value)) == form.format("[REDACTED:secret]")


@pytest.mark.parametrize(
    "text",
    ["npm publish --otp {}", "--otp={}", "OTP: {}", "aws sts x --token-code {}", "2FA code {}"],
)
def test_a_one_time_code_goes(text):
    assert "123456" not in redact(text.format("123456"))


@pytest.mark.parametrize(
    "text",
    [
        "Erlang/OTP 26 is needed",
        "请输入密码。",
        "Введите пароль ещё раз",
        "senha = input()",
        "密码：必填",
    ],
)
def test_talk_of_one_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("private", "reply", "left"),
    [
        ("my diagnosis is lymphoma", "About your Lymphoma: rest", "About your _: rest"),
        ("she earns 185000 a year now", "Is 185,000 a lot?", "Is _ a lot?"),
        (
            "the layoffs start on the ninth",
            "Layoffs start soon, so go early",
            "_ soon, so go early",
        ),
        ("我们要收购星海公司", "关于星海的说明", "关于_的说明"),
        (
            "fix the deploy, since Dana broke it on purpose",
            "The deploy is mended",
            "The deploy is mended",
        ),
    ],
)
def test_private_words_are_known_again_and_common_ones_are_left(private, reply, left):
    marks = marks_of_private(f"Look at the deploy. <private>{private}</private>")
    assert without_repeats(reply, marks).replace("[REDACTED:private]", "_") == left
