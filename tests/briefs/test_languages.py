"""Teams that do not write English."""

import pytest

from memories.models import Embedding
from memories.search.embeddings import multilingual_embedder
from memories.search.vectors import fill_embeddings
from mori_common.language.detection import language_of
from tests.support.server import SHOP, event

BLOG = "github.com/acme/blog"
RUSSIAN = {
    "money": "Денежные суммы мы храним в копейках, целым числом.",
    "mail": "Письма покупателям отправляются только через очередь.",
    "photos": "Картинки товаров лежат в объектном хранилище, а не на диске.",
}


def recalled(person, text, project=SHOP):
    found = person.post("/api/recall", {"project": project, "text": text})["memories"]
    return [memory["name"] for memory in found]


@pytest.mark.no_database
@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("bump ES to 8, de-duplicate os.path calls", "english"),
        ("Rename the label to “Заказы” in the header of the page", "english"),
        ("Use MIT license headers", "english"),
        ("im getting errors, im stuck", "english"),
        ("Avoid em dashes. Never use em dashes.", "english"),
        ("Set α=0.9, β=0.99 in Adam", "english"),
        ("почини test_login в auth/views.py", "russian"),
        ("bitte den Export reparieren", "german"),
        ("não mexe no arquivo", "portuguese"),
        ("arregla los tests del carrito", "spanish"),
        ("修复 login 的测试", "chinese"),
        ("テストを直して", "japanese"),
    ],
)
def test_which_language(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("memory", "related", "unrelated"),
    [
        (RUSSIAN["mail"], "отправь письмо покупателю", "это только через час, не надо"),
        (
            "Die Rechnungen werden nur mit dem Exportdienst erzeugt.",
            "bitte erzeuge mal eine Rechnung für den Export",
            "die Tests werden nur mit dem Runner grün",
        ),
        (
            "Os reembolsos são sempre aprovados por um gerente.",
            "faz a tela para o gerente aprovar um reembolso",
            "os testes são sempre lentos por aqui",
        ),
        ("退款必须由经理审批。", "给退款加一个经理审批的页面", "我们必须把这个测试修好"),
        ("返金はマネージャーの承認が必要です。", "返金の承認画面を作って", "テストが遅いのですが"),
    ],
)
def test_by_words_alone_endings_and_common_words_do_not_count(reviewer, memory, related, unrelated):
    reviewer.canon("rule", memory, title=memory)
    assert (recalled(reviewer, related), recalled(reviewer, unrelated)) == (["rule"], [])


def test_the_english_model_takes_no_other_language_for_a_match(reviewer, embeddings, monkeypatch):
    monkeypatch.setattr(multilingual_embedder, "is_ready", lambda wait=0: False)  # It downloads.
    for name, body in RUSSIAN.items():
        reviewer.canon(name, body, title=body)
    fill_embeddings()
    assert reviewer.search("почему сборка красная") == reviewer.search("zebra")
    assert recalled(reviewer, "отправь письмо покупателю") == ["mail"]


@pytest.mark.heavy
def test_a_project_changes_over_in_the_background_and_an_english_one_does_not(reviewer, embeddings):
    if not multilingual_embedder.is_ready(wait=280):
        pytest.skip(multilingual_embedder.status())
    reviewer.canon("posts", "Posts are written in Markdown.", BLOG)
    for name, body in RUSSIAN.items():
        reviewer.canon(name, body, title=body)
    fill_embeddings()
    Embedding.objects.update(is_foreign=None, multilingual=None)  # As an upgrade leaves them.
    fill_embeddings()
    assert Embedding.objects.filter(multilingual=None).count() == 1
    for paraphrase in ("куда сохранять фото продуктов", "where are product images stored"):
        assert "photos" in str(reviewer.search(paraphrase))[:200]


@pytest.mark.parametrize(
    ("rule", "remark"),
    [
        ("Всегда запускай линтер перед коммитом", "этот тест всегда падает на сервере"),
        ("Ab jetzt schreiben wir die Commits auf Englisch", "Der Test schlägt bei mir immer fehl"),
        ("Nunca faça deploy na sexta-feira", "nunca vi esse erro no servidor"),
        (
            "Hemos decidido usar httpx para las peticiones",
            "nunca he visto ese error en el servidor",
        ),
        ("以后提交信息都用英文写", "这次先跳过代码检查"),
        ("今後はコミットメッセージを英語で書いて", "今回だけリンターを飛ばして"),
    ],
)
def test_the_dream_finds_a_plainly_stated_rule(alice, reviewer, rule, remark):
    alice.capture(event("ls", "tool"))
    alice.say(remark)
    alice.say(rule)
    assert [card["evidence"][0]["quote"] for card in reviewer.pending()] == [rule]
