"""What tokenizer_config.json says, and the older files that it took over from."""

from typing import Any

from tokenizers import AddedToken

from ..families.family import Config, Family
from .sources import Folder

SETTINGS = "tokenizer_config.json"
ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
Stated = str | dict[str, Any]  # a token's text, alone or with its flags


class Settings(Config):
    @classmethod
    def read(cls, source: Folder, config: Config, family: Family) -> Settings:
        settings = cls(source.json(SETTINGS))
        settings.require(
            auto_map={}, fast_tokenizer_files=[], fix_mistral_regex=False, split_special_tokens=False
        )
        if "added_tokens_decoder" not in settings:
            settings.update(source.json("special_tokens_map.json"))
        stated = settings.get("tokenizer_class") or config.get("tokenizer_class")
        is_followed = stated and family.follows_tokenizer_class
        settings["tokenizer_class"] = str(stated).removesuffix("Fast") if is_followed else family.tokenizer
        return settings

    def named_tokens(self) -> dict[str, str]:
        """By role, as in {"eos_token": "</s>"}."""
        return {role: _added(token).content for role, token in self._named().items()}

    def added_tokens(self, source: Folder, saved: list[dict[str, Any]]) -> list[AddedToken]:
        """Those that are cut out of a text whole, in the order of their ids. `saved` are tokenizer.json's."""
        extra = self.get("extra_special_tokens") or self.get("additional_special_tokens")
        controls = [*self._named().values(), *(extra if isinstance(extra, list) else ())]
        names = {_added(token).content for token in controls}
        if "added_tokens_decoder" in self:
            listed = {int(index): token for index, token in self["added_tokens_decoder"].items()}
        else:
            older = source.json("added_tokens.json")
            listed = {index: {"content": text, "special": text in names} for text, index in older.items()}
            listed |= {token["id"]: token for token in saved}

        tokens = {listed[index]["content"]: _added(listed[index]) for index in sorted(listed)}
        for control in map(_added, controls):
            tokens.setdefault(control.content, control).special = True
        return list(tokens.values())

    def _named(self) -> dict[str, Stated]:
        extra = self.get("extra_special_tokens")
        stated = dict.fromkeys(ROLES) | {role: self[role] for role in self if role.endswith("_token")}
        stated |= extra if isinstance(extra, dict) else {}
        return {role: token for role, token in stated.items() if token and isinstance(token, str | dict)}


def _added(token: Stated) -> AddedToken:
    if isinstance(token, str):
        return AddedToken(token, special=True)
    return AddedToken(token["content"], **{flag: token[flag] for flag in FLAGS if flag in token})
