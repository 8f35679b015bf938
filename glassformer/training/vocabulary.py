"""Learn a tokenizer from the training pairs."""

import io
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from glassformer.errors import InputError
from glassformer.files.pairs import Pair
from glassformer.pretrained import END, PAD, UNKNOWN, BilingualTokenizer, Casing, split_words, with_gaps


def learn_tokenizer(pairs: Sequence[Pair], languages: Sequence[str], size: int) -> BilingualTokenizer:
    """`pairs` are clean. A small corpus gets fewer than `size` pieces."""
    texts = Counter(chain.from_iterable(pairs))
    casing = Casing.learn(texts)
    words = word_counts(texts, casing)
    proto = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=(f"{word}\t{count}" for word, count in words.items()),
            model_type="bpe",
            input_format="tsv",
            model_writer=proto,
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=0.9997,
            byte_fallback=True,
            # Single digits, with and without a space, make any number easy to copy.
            split_digits=True,
            user_defined_symbols=[f"▁{digit}" for digit in range(10)],
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            pad_id=PAD,
            unk_id=UNKNOWN,
            eos_id=END,
            bos_id=-1,
            control_symbols=[f"<{language}>" for language in languages],
            minloglevel=2,
        )
    except RuntimeError as error:
        raise InputError(f"{size} pieces cannot spell this text. Raise --vocabulary. ({error})") from error
    return tokenizer_of(proto.getvalue(), casing, pairs, languages)


def word_counts(texts: Counter[str], casing: Casing) -> Counter[str]:
    """Pieces are learnt inside words, so that a row of a picture is never half of two Chinese words."""
    words: Counter[str] = Counter()
    for text, count in texts.items():
        for word in chain(split_words(with_gaps(text)), split_words(with_gaps(casing(text)))):
            words[word] += count
    return words


def tokenizer_of(
    proto: bytes, casing: Casing, pairs: Sequence[Pair], languages: Sequence[str]
) -> BilingualTokenizer:
    pieces = SentencePieceProcessor(model_proto=proto)
    counts = {}
    for side, language in enumerate(languages):
        sources = [with_gaps(casing(text)) for text in {pair[side] for pair in pairs}]
        seen = Counter(chain.from_iterable(pieces.encode(sources)))
        counts[language] = [seen[token] for token in range(len(pieces))]
    return BilingualTokenizer(proto, casing, counts)
