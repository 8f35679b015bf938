import re

from glassformer.pictures.wording import TEXTS


def test_every_text_is_in_both_languages_with_the_same_blanks():
    for section in TEXTS.values():
        for english, chinese in section.values():
            assert sorted(re.findall(r"{.*?}", english)) == sorted(re.findall(r"{.*?}", chinese))
            assert re.search("[\u4e00-\u9fff]", chinese) or chinese in ("Top-p", "{megabytes} MB")
