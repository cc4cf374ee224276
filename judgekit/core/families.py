"""Recognise model families by name, to tell when a judge grades its own family's work."""

import re
from functools import lru_cache

# Fine-tunes and look-alikes come first: gpt-neo is not OpenAI's, and vicuna is a Llama.
_FAMILIES = {
    "eleutherai": r"gpt[-_ ]?(?:neox?|j)|pythia",
    "llama": r"(?:code)?llama|vicuna|alpaca",
    "openai": r"(?:chat)?gpt|davinci|codex|o[134](?!\d)",
    "anthropic": r"claude|haiku|sonnet|opus",
    "google": r"gemini|gemma|palm|bard",
    "mistral": r"mi[sx]tral|codestral|ministral|magistral",
    "deepseek": r"deepseek",
    "qwen": r"qwen|qwq",
    "xai": r"grok",
    "cohere": r"command[-_ ][ra]",
    "microsoft": r"phi",
    "falcon": r"falcon",
}


@lru_cache(maxsize=1024)
def family(name: str) -> str:
    """Return the family of a model, such as "openai". An unknown name is a family of its own."""
    key = name.casefold().strip()
    known = (found for found, words in _FAMILIES.items() if re.search(rf"(?<![a-z])(?:{words})(?![a-z])", key))
    return next(known, key)


def is_model(name: str) -> bool:
    """Return whether a column's name suggests a model. Names that people have too, such as Claude, do not."""
    words = re.findall(r"[a-z]+", name.casefold())
    return not {"gpt", "chatgpt", "llm", "ai", "model", "gemini", "llama", "mistral", "qwen"}.isdisjoint(words)
