import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassformer.dashboard.view import FIELDS, as_link, migrated, opening_view, updated
from glassformer.dashboard.wording import TEXTS

VALUES = (
    st.text(max_size=8)
    | st.integers().map(str)
    | st.floats().map(str)
    | st.sampled_from(["beam", "sample", "▁I"])
)


@pytest.fixture(scope="module")
def opening(model):
    return opening_view("en-zh", model, "Hello.", "en", (2, 0))


@given(st.dictionaries(st.sampled_from(sorted(FIELDS.keys() - {"text", "target"})), VALUES))
def test_any_link_gives_a_view_that_runs_and_survives_a_reload(model, opening, link):
    view, _ = updated(opening, link, model)
    assert updated(opening, as_link(view, opening), model) == (view, [])
    run = model.run(view.text, **view.run_options(model) | {"max_new_tokens": 3})
    assert run.attention(view.attention_kind(model))[view.layer, view.head].sum() > 0


def test_the_nearest_valid_view_is_taken_and_the_changes_named(model, opening):
    link = {
        "layer": "99",
        "head": "-1",
        "page": "nowhere",
        "top_p": "nan",
        "width": "7",
        "dims": "1",
        "force": "??x",
    }
    view, adjusted = updated(opening, link, model)
    assert view == replace(opening, layer=2, head=0, width=6, dims="1")
    assert adjusted == ["layer", "head", "page", "top_p", "width", "force"]


def test_a_version_1_link_opens_whole(model, opening):
    link = (
        "model=en-zh&part=1&compare=1&model2=gpt2&text2=Bye&layer2=1&head2=2&mean2=1&new=5&"
        "text=Hi&target=嗨&to=zh&page=masks&lang=zh&kind=decoder&unit=words&layer=1&head=3&mean=1&mask=combined"
        "&beside=Yes&picture=table&dims=2 3&width=64&length=20&base=100&rule=sample&temperature=0.5&top_k=5"
        "&top_p=0.9&seed=7&beam=3&force=我 喜欢&step=2&v=1"
    )
    fields = dict(part.split("=") for part in link.split("&"))
    view, adjusted = updated(opening, fields, model)
    assert (as_link(view, opening), adjusted) == (fields, [])


def test_an_older_links_forced_tokens_still_run_through_both_its_sentences(model, opening):
    link = {"text": "I love you. Do you love me?", "force": "我 爱 你 。 你", "v": "1"}
    view, _ = updated(opening, migrated(link, model), model)
    assert view.together
    for each in (view, replace(view, together=0, force="我")):
        assert updated(opening, migrated(as_link(each, opening), model), model) == (each, [])


def test_every_text_is_in_both_languages_with_the_same_blanks():
    for section in TEXTS.values():
        for english, chinese in section.values():
            assert sorted(re.findall(r"{.*?}", english)) == sorted(re.findall(r"{.*?}", chinese))
            assert re.search("[\u4e00-\u9fff]", chinese) or chinese in ("Top-p", "{megabytes} MB")
