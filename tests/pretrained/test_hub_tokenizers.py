"""A checkpoint gives the token ids that `transformers` gives, or is refused by name."""

import json
import pickle

import pytest
import transformers as tf

import glassformer
from glassformer import InputError
from tests.tiny_models import TEXTS, copy_checkpoint, edit_json, spm

SAMPLES = [
    "the cat sat",
    " The  CAT sat\n\non 12345 mats. ",
    "小猫Cat和Dogs怕水🐱",
    "café cafe\u0301 ＣＡＴ it'S",
    "the <new> cat<new>sat",
]
MESSAGE = "{{ messages[0].content }}"


@pytest.fixture
def checkpoint(tiny, tmp_path):
    """A copy with these tokenizer settings. An `older` one has no tokenizer.json."""

    def copy(family, older=False, config=None, **settings):
        folder = copy_checkpoint(tiny(family)[0], tmp_path / family, **config or {})
        edit_json(folder / "tokenizer_config.json", **settings)
        if "chat_template" in settings:
            (folder / "chat_template.jinja").unlink()
        if older:
            tiny(family)[1].backend_tokenizer.model.save(str(folder))
            (folder / "tokenizer.json").unlink()
        return folder

    return copy


def ids(model, text, **options):
    prompt = model.read(text, **options)
    return prompt.source or prompt.start


def assert_same_ids(folder, texts=SAMPLES):
    ours, theirs = glassformer.load(folder), tf.AutoTokenizer.from_pretrained(folder)
    for text in texts:
        assert ids(ours, text) == theirs(text)["input_ids"]


def chat_ids(folder, text, **options):
    messages = [{"role": "user", "content": text}]
    theirs = tf.AutoTokenizer.from_pretrained(folder)
    return theirs.apply_chat_template(messages, add_generation_prompt=True, **options)["input_ids"]


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bert", {"do_lower_case": False}),
        ("bert", {"do_lower_case": ...}),
        ("bert", {"strip_accents": False}),
        ("bert", {"do_lower_case": False, "strip_accents": True}),
        ("bert", {"tokenize_chinese_chars": False}),
        ("bert", {"cls_token": "[MASK]", "unk_token": "[PAD]", "tokenizer_class": "BertTokenizerFast"}),
        ("gpt2", {"add_prefix_space": True}),
        ("gpt2", {"add_bos_token": True}),
        ("gpt2", {"add_eos_token": True, "tokenizer_class": ...}),
        ("qwen2", {"tokenizer_class": "LlamaTokenizerFast"}),
        ("qwen3", {"add_prefix_space": True, "add_bos_token": True}),
        ("qwen3", {"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": False}),
    ],
)
def test_settings_count_as_in_transformers(checkpoint, family, settings, older):
    assert_same_ids(checkpoint(family, older, **settings))


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bert", {"tokenizer_class": "PreTrainedTokenizerFast", "do_lower_case": False}),
        ("llama", {"tokenizer_class": "LlamaTokenizer"}),
        ("llama", {"tokenizer_class": ..., "add_prefix_space": True}),
        ("tinyllama", {"add_bos_token": False}),
        ("tinyllama", {"add_prefix_space": False}),
        ("tinyllama", {"legacy": True}),
        ("t5", {"eos_token": "<pad>"}),
    ],
)
def test_each_class_reads_tokenizer_json_as_in_transformers(checkpoint, family, settings):
    assert_same_ids(checkpoint(family, **settings))


def test_a_llama_file_with_its_older_pipeline(checkpoint):
    folder = checkpoint("tinyllama")
    steps = [
        {"type": "Prepend", "prepend": "▁"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]
    edit_json(
        folder / "tokenizer.json", normalizer={"type": "Sequence", "normalizers": steps}, pre_tokenizer=None
    )
    for name in ("LlamaTokenizer", "PreTrainedTokenizerFast"):
        edit_json(folder / "tokenizer_config.json", tokenizer_class=name)
        assert_same_ids(folder)
        assert ids(glassformer.load(folder), "the cat", chat=True) == chat_ids(folder, "the cat")


@pytest.mark.parametrize("listed_in", ["added_tokens.json", "tokenizer_config.json", "tokenizer.json"])
def test_added_tokens_are_cut_out_whole(tiny, checkpoint, listed_in):
    index = len(tiny("gpt2")[1])
    folder = checkpoint("gpt2", older=listed_in != "tokenizer.json")
    model = tf.AutoModelForCausalLM.from_pretrained(folder)
    model.resize_token_embeddings(index + 1, mean_resizing=False)
    model.save_pretrained(folder)
    flags = {"single_word": False, "lstrip": True, "rstrip": False, "normalized": True, "special": False}
    token = {"content": "<new>", **flags}
    listings = {
        "added_tokens.json": {"<new>": index},
        "tokenizer_config.json": {"added_tokens_decoder": {index: token}},
        "tokenizer.json": {"added_tokens": [token | {"id": index}]},
    }
    edit_json(folder / listed_in, **listings[listed_in])
    assert index in ids(glassformer.load(folder), "the <new>")
    assert_same_ids(folder)


def test_a_token_with_no_embedding_is_refused_when_it_is_used(tiny, checkpoint):
    folder = checkpoint("bert", older=True, pad_token="<pad>")
    edit_json(folder / "added_tokens.json", **{"<new>": len(tiny("bert")[1])})
    model = glassformer.load(folder)
    model.run("the cat", switches=glassformer.Switches(["padding_mask"]))
    with pytest.raises(InputError, match=r"<new>.*vocab_size"):
        model.run("the <new>")


def test_a_pair_that_is_framed_in_another_way_is_refused(checkpoint):
    folder = checkpoint("bert", tokenizer_class="PreTrainedTokenizerFast")
    doubled_separator = {"type": "RobertaProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]}
    edit_json(
        folder / "tokenizer.json",
        post_processor=doubled_separator | {"trim_offsets": False, "add_prefix_space": False},
    )
    assert_same_ids(folder)
    with pytest.raises(InputError, match="pair"):
        glassformer.load(folder).read("the cat", pair="sat")


def test_t5_opens_with_only_its_sentencepiece_model(checkpoint):
    folder = checkpoint("t5")
    (folder / "tokenizer.json").unlink()
    (folder / "spiece.model").write_bytes(spm(TEXTS, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)[0])
    assert_same_ids(folder, [*SAMPLES, "the <extra_id_0> sat<extra_id_1>."])


@pytest.mark.parametrize("config", [{}, {"tokenizer_class": "BertTokenizer"}])
def test_a_chinese_gpt2_reads_with_berts_vocabulary(tiny, checkpoint, config):
    folder, bert = checkpoint("gpt2", config=config | {"eos_token_id": 50256}), tiny("bert")[1]
    for file in ("tokenizer.json", "tokenizer_config.json", "generation_config.json"):
        (folder / file).unlink()
    bert.backend_tokenizer.model.save(str(folder))
    run = glassformer.load(folder).run("小猫怕", target="水")
    assert run.target_ids == bert("小猫怕水")["input_ids"][:-1]
    assert (run.target_tokens, run.output) == (["[CLS]", *"小猫怕水"], "水")


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bert", {"tokenizer_class": "BertJapaneseTokenizer"}),
        ("bert", {"tokenizer_class": "GPT2Tokenizer"}),
        ("gpt2", {"auto_map": {"AutoTokenizer": ["own.Code", None]}}),
        ("llama", {"split_special_tokens": True}),
        ("llama", {"fix_mistral_regex": True}),
        ("marian", {"separate_vocabs": True}),
        ("marian", {"sp_model_kwargs": {"enable_sampling": True}}),
        ("marian", {"eos_token": "<pad>"}),
    ],
)
def test_other_settings_are_refused_by_name(checkpoint, family, settings):
    with pytest.raises(InputError, match=f"sets {next(iter(settings))} to"):
        glassformer.load(checkpoint(family, **settings))


@pytest.mark.parametrize("family", ["llama", "tinyllama", "qwen3"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"legacy": True, "add_prefix_space": True},
        {"chat_template": "{{ bos_token }}[INST] {{ messages[0].content | trim }} [/INST]"},
        {"chat_template": "th" + MESSAGE + "{{ eos_token }}the", "eos_token": ...},
        {"chat_template": "{% generation %}" + MESSAGE + "{% endgeneration %}{{ unk_token }}"},
        {"chat_template": "{{ strftime_now('%Y') }}{{ tools is none }}{{ messages[0].content | tojson }}"},
        {"chat_template": [{"name": "rag", "template": "no"}, {"name": "default", "template": MESSAGE}]},
    ],
)
def test_a_chat_is_encoded_as_one_text(checkpoint, family, settings):
    folder = checkpoint(family, config={"max_position_embeddings": 512}, **settings)
    model = glassformer.load(folder)
    for text in [*SAMPLES, "e cat"]:
        assert ids(model, text, chat=True) == chat_ids(folder, text)


def test_an_older_file_may_name_the_templates_tokens(checkpoint):
    folder = checkpoint("tinyllama")
    (folder / "special_tokens_map.json").write_text(json.dumps({"eos_token": {"content": "<s>"}}))
    assert ids(glassformer.load(folder), "the cat", chat=True) == chat_ids(folder, "the cat")


@pytest.mark.parametrize("family", ["llama", "tinyllama"])
def test_a_typed_control_token_is_cut_like_any_text(tiny, checkpoint, family):
    end = tiny(family)[1].eos_token
    folder = checkpoint(
        family,
        added_tokens_decoder={
            tiny(family)[1].eos_token_id: {"content": end, "normalized": True, "special": True}
        },
    )
    model = pickle.loads(pickle.dumps(glassformer.load(folder)))
    text, theirs = f"{end}the {end} cat", tf.AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
    assert ids(model, text) == theirs(text)["input_ids"]
    plain, typed = (ids(model, each, chat=True) for each in ("the cat", f"the {end}"))
    assert typed.count(theirs.eos_token_id) == plain.count(theirs.eos_token_id) > 0


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ raise_exception('No system') }}", "No system"),
        ("{{ 1 / 0 }}", "zero"),
        ("{{ messages.pop() }}", "unsafe"),
    ],
)
def test_a_template_that_fails_is_named(checkpoint, template, cause):
    model = glassformer.load(checkpoint("llama", chat_template=template))
    with pytest.raises(InputError, match=f"chat template.*{cause}"):
        model.read("the cat", chat=True)
