"""Tiny random checkpoints of every family, written by `transformers` itself. Nothing is downloaded."""

import io
import json
import shutil

import sentencepiece
import torch
import transformers as tf
from tokenizers import ByteLevelBPETokenizer, SentencePieceBPETokenizer

TEXTS = [
    "the cat sat on the mat .",
    "birds can fly over one two three four dogs , quickly ?",
    "translate english : hello world < / s >",
    "小猫怕水",
] * 20
TEMPLATE = (
    "{% for m in messages %}<|endoftext|>{{ m.role }}\n{{ m.content }}<|endoftext|>\n{% endfor %}"
    "{% if add_generation_prompt %}assistant\n{% endif %}"
)
TINYLLAMA_TEMPLATE = (
    "{% for m in messages %}{{ '<|user|>\n' + m.content + eos_token }}\n{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>\n{% endif %}"
)
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "intermediate_size": 48, "max_position_embeddings": 64}
GROUPED = SIZES | {"num_attention_heads": 8, "num_key_value_heads": 2, "eos_token_id": 0, "bos_token_id": 0}
T5 = {"d_model": 32, "d_kv": 6, "d_ff": 48, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 0}
T5 |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 12}


def spm(texts, **options):
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=proto,
        vocab_size=70,
        hard_vocab_limit=False,
        minloglevel=2,
        **options,
    )
    model = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
    return proto.getvalue(), [(model.id_to_piece(i), model.get_score(i)) for i in range(3, len(model))]


def wordpiece(folder):
    text = " ".join(TEXTS)
    letters = sorted(set(text) - {" "})
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *letters,
        *text.split(),
        *(f"##{c}" for c in letters),
    ]
    return tf.BertTokenizer(vocab={piece: index for index, piece in enumerate(dict.fromkeys(pieces))})


def byte_level(folder, kind=tf.GPT2Tokenizer):
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(TEXTS[:3] * 3, 330, special_tokens=["<|endoftext|>"], show_progress=False)
    model = json.loads(trained.to_str())["model"]
    return kind(model["vocab"], list(map(tuple, model["merges"])), chat_template=TEMPLATE)


def qwen(folder):
    return byte_level(folder, tf.Qwen2Tokenizer)


def byte_fallback(folder):
    """As TinyLlama has."""
    trained = SentencePieceBPETokenizer()
    first = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    trained.train_from_iterator(TEXTS[:3] * 3, 340, special_tokens=first, show_progress=False)
    model = json.loads(trained.to_str())["model"]
    merges = list(map(tuple, model["merges"]))
    return tf.LlamaTokenizer(model["vocab"], merges, add_bos_token=True, chat_template=TINYLLAMA_TEMPLATE)


def unigram(folder):
    extra = [("<extra_id_1>", 0.0), ("<extra_id_0>", 0.0)]
    return tf.T5Tokenizer(
        [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *spm(TEXTS)[1], *extra], extra_ids=2
    )


def two_sided(folder):
    pieces = ["</s>", "<unk>", ">>cmn_Hans<<"]
    for side, texts in (("source", TEXTS), ("target", [text[::-1] for text in TEXTS])):
        proto, found = spm(texts)
        (folder / f"{side}.spm").write_bytes(proto)
        pieces += [piece for piece, _ in found]
    (folder / "vocab.json").write_text(
        json.dumps({p: i for i, p in enumerate(dict.fromkeys([*pieces, "<pad>"]))})
    )
    return tf.MarianTokenizer(*(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")))


def marian(vocab_size):
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
    return tf.MarianConfig(
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
        vocab_size=vocab_size,
        d_model=32,
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=vocab_size - 1,
        decoder_start_token_id=vocab_size - 1,
        forced_eos_token_id=None,
    )


def configured(kind, **options):
    return lambda vocab_size: kind(vocab_size=vocab_size, **options)


FAMILIES = {
    "bert": (wordpiece, configured(tf.BertConfig, **SIZES, num_attention_heads=4), tf.BertForMaskedLM),
    "gpt2": (
        byte_level,
        configured(
            tf.GPT2Config, n_embd=32, n_layer=2, n_head=4, n_positions=64, eos_token_id=0, bos_token_id=0
        ),
        tf.GPT2LMHeadModel,
    ),
    "llama": (byte_level, configured(tf.LlamaConfig, **GROUPED, rope_theta=500.0), tf.LlamaForCausalLM),
    "tinyllama": (byte_fallback, configured(tf.LlamaConfig, **GROUPED), tf.LlamaForCausalLM),
    "qwen2": (
        qwen,
        configured(tf.Qwen2Config, **GROUPED, tie_word_embeddings=True),
        tf.Qwen2ForCausalLM,
    ),
    "qwen3": (qwen, configured(tf.Qwen3Config, **GROUPED, head_dim=10), tf.Qwen3ForCausalLM),
    "t5": (unigram, configured(tf.T5Config, **T5), tf.T5ForConditionalGeneration),
    "flan": (
        unigram,
        configured(
            tf.T5Config, **T5, num_decoder_layers=1, feed_forward_proj="gated-gelu", tie_word_embeddings=False
        ),
        tf.T5ForConditionalGeneration,
    ),
    "marian": (two_sided, marian, tf.MarianMTModel),
}


def edit_json(path, **changes):
    """A value of ... removes its key."""
    stated = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps({key: value for key, value in (stated | changes).items() if value is not ...}))


def copy_checkpoint(folder, to, **config):
    edit_json(shutil.copytree(folder, to) / "config.json", **config)
    return to


def write_checkpoint(family, folder):
    """-> the tokenizer and the model, as `transformers` has them"""
    folder.mkdir(parents=True, exist_ok=True)
    make_tokenizer, make_config, kind = FAMILIES[family]
    tokenizer = make_tokenizer(folder)
    torch.manual_seed(0)
    model = kind(make_config(len(tokenizer))).eval().requires_grad_(False)
    model.set_attn_implementation("eager")
    for name, parameter in model.named_parameters():  # or attention would be nearly even, and hide faults
        if "embed_positions" not in name:
            parameter += 0.25 * torch.randn_like(parameter)
    if family == "marian":  # as in the published ones, it must never write its padding, however likely
        model.final_logits_bias += torch.randn_like(model.final_logits_bias)
        model.final_logits_bias[0, -1] = 20
        model.generation_config.bad_words_ids = [[model.config.pad_token_id]]
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return tokenizer, model
