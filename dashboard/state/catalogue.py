"""The models that the picker offers, and sentences that suit each kind of model."""

from typing import NamedTuple

from glassformer import Model
from glassformer.pretrained import BUNDLED_NAME


class Offer(NamedTuple):
    name: str
    title: str
    shape: str
    layers: str
    heads: int
    megabytes: int  # to download


# These describe models that are not on disk yet, so they are the published figures.
OFFERS = [
    Offer(BUNDLED_NAME, "Glassformer en-zh", "both", "3+3", 4, 0),
    Offer("google-bert/bert-base-uncased", "BERT", "encoder", "12", 12, 440),
    Offer("google-bert/bert-base-chinese", "BERT 中文", "encoder", "12", 12, 412),
    Offer("distilbert/distilgpt2", "DistilGPT-2", "decoder", "6", 12, 353),
    Offer("openai-community/gpt2", "GPT-2", "decoder", "12", 12, 548),
    Offer("HuggingFaceTB/SmolLM2-135M-Instruct", "SmolLM2 (Llama)", "decoder", "30", 9, 269),
    Offer("google-t5/t5-small", "T5", "both", "6+6", 8, 242),
]

TO_TRANSLATE = {
    "en": [
        "I read an interesting book in the library yesterday.",
        "The cat sat on the mat.",
        "I like machine learning.",
        "The dog did not eat the fish because it was sick.",
    ],
    "zh": ["我们明天坐火车去北京。", "小猫掉进水里，它很害怕。", "老师给了我三本书。", "大象正在河边喝水。"],
}
TO_FILL = {
    "en": [
        "The capital of France is [MASK].",
        "The cat drank the milk because it was [MASK].",
        "Birds can [MASK].",
    ],
    "zh": ["巴黎是[MASK]国的首都。", "小猫掉进水里，它很害[MASK]。"],
}
TO_CONTINUE = {
    "en": [
        "When Mary and John went to the shop, John gave a drink to",
        "one two three four",
        "The cat sat on the",
    ],
    "zh": ["从前有一座山，", "中国的首都是"],
}
TASKS = [
    "translate English to German: The house is wonderful.",
    "translate English to French: I read a book in the library yesterday.",
    "The <extra_id_0> walks in the park.",
]


def title(name: str) -> str:
    return next((offer.title for offer in OFFERS if offer.name == name), name.rstrip("/").rpartition("/")[2])


def examples(name: str, model: Model) -> list[str]:
    """The dashboard opens on the first."""
    if model.family == "T5":
        return TASKS
    if model.languages and set(model.languages) != TO_TRANSLATE.keys():
        return [text for texts in model.examples.values() for text in texts]
    texts = {"encoder": TO_FILL, "decoder": TO_CONTINUE, "cross": TO_TRANSLATE}[model.kinds[-1]]
    chinese_first = "chinese" in name.lower() or "opus-mt-zh" in name
    ordered = texts["zh"] + texts["en"] if chinese_first else texts["en"] + texts["zh"]
    if model.tokenizer.token(">>cmn_Hans<<") is not None:
        ordered = [f">>cmn_Hans<< {text}" for text in texts["en"]]
    known = [text for text in ordered if not model.tokenizer.is_foreign(model.tokenizer.read(text).source)]
    return known or ordered
