import unicodedata

import pytest

from harness.scripts import say

ASKED = 'Why does "profit" fall AND rise? See a*b, q-4 and NEAR(x y) in the Café Ölfeld'
SAID = "東京の売上は増加しました。销售额下降了 100% in row_7"


@pytest.fixture(scope="module")
def searched(shared_server, model):
    chat = shared_server.chat()
    chat.ask(f"{ASKED} {model.script(say(SAID, delay=0.05))}")
    return chat


def found(chat, query):
    response = chat.server.http.get("search", params={"q": query, "limit": 1000})
    assert response.status_code == 200, response.text
    return [hit for hit in response.json()["hits"] if hit["chat_id"] == chat.id]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        *((query, "Why") for query in ('"profit"', '"', "fall AND", "a*b", "q-4", "NEAR(x", "*")),
        *((query, "Why") for query in ("ÖLFELD", "öl", "rise  why", "rofi")),
        (unicodedata.normalize("NFD", "café"), "Why"),
        *((query, "東京") for query in ("売上", "京", "増加しました", "销售额", "100%", "w_7")),
    ],
)
def test_a_query_is_only_text(searched, query, words):
    assert [hit["message_id"] for hit in found(searched, query)] == [searched.message_id(words)]


@pytest.mark.parametrize(
    "query", ["profit OR zebra", "prof*", "-zebra profit", "text:profit", "大阪", "r_w", " ", "\0"]
)
def test_no_query_is_syntax(searched, query):
    assert found(searched, query) == []


def test_a_hit_has_an_excerpt_and_is_found_once_for_as_long_as_any_fork_has_it(chat):
    chat.ask(ASKED)
    fork = chat.fork()
    (hit,) = found(chat, "FALL")
    assert (hit["before"], hit["match"]) == ('Why does "profit" ', "fall")
    assert found(fork, "fall") == []
    chat.revert("Why")
    assert (found(chat, "fall"), len(found(fork, "fall"))) == ([], 1)


def test_accents_do_not_matter_and_an_excerpt_is_plain_text(chat, model):
    said = "## Result\n\n**Zürich** has [`41`](a.ipynb#cell-id=c1) shops.\n\n"
    chat.ask(model.script(say(said, "| a | b |\n|-|-|\n| 1 | 2 |")))
    for query in ("zurich", "ZÜRICH", "zúrich"):
        (hit,) = found(chat, query)
        assert (hit["before"], hit["match"]) == ("Result ", "Zürich")
        assert hit["after"] == " has 41 shops. a b 1 2"
    assert [hit["match"] for hit in found(chat, "zu")] == ["Zü"]
    assert [hit["match"] for hit in found(chat, "cell-id")] == ["cell-id"]
