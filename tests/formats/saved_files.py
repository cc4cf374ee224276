"""A seeded set of small and large files, in the encodings that people save them in."""

import json
import random

WESTERN = [
    "très bien", "mäßig", "Größe", "año", "¿Qué?", "São João", "naïve café", "£5", "€ 12,50", "it’s", "“quoted”",
    "a – b", "…", "25 °C", "½", "µg", "Åse", "Øystein", "œuvre", "©", "5\xa0kg", "É", "«oui»", "×2", "ÉTÉ",
]  # fmt: skip
OTHER = [
    "√2", "≤ 5", "→", "π", "充啦枫羚", "日本語の文", "한국어", "Привет", "Ελλάδα", "مرحبا", "שלום", "हिन्दी", "ไทย",
    "🙂", "👍🏽", "✓", "Łódź", "İstanbul", "Việt", "─┬─", "\u200b", "\x1b[31mred\x1b[0m", "cafÃ©", "\ufffd",
]  # fmt: skip
PLAIN = ["yes", "The refund was sent.", "42", "a+b-c", "~{x~}", "see the notes", '<meta charset="windows-1252">']

# Each way of saving: its codec, the byte order mark before the text, and the words that it can hold.
WAYS = {
    "UTF-8": ("utf-8", "", WESTERN + OTHER),
    "UTF-8 with BOM": ("utf-8", "\ufeff", WESTERN + OTHER),
    "UTF-16 LE with BOM": ("utf-16-le", "\ufeff", WESTERN + OTHER),
    "UTF-16 BE with BOM": ("utf-16-be", "\ufeff", WESTERN + OTHER),
    "UTF-16 LE": ("utf-16-le", "", WESTERN + OTHER),
    "UTF-16 BE": ("utf-16-be", "", WESTERN + OTHER),
    "UTF-32 with BOM": ("utf-32-le", "\ufeff", WESTERN + OTHER),
    "Windows-1252": ("cp1252", "", WESTERN),
}


def saved_files(way, count):
    """Yield `count` pairs of a text and its bytes: CSV or JSONL of 1 to 8,000 rows, few or all of them not ASCII."""
    codec, mark, words = WAYS[way]
    luck = random.Random(way)
    for _ in range(count):
        size = luck.choices([1, 2, 5, 30, 300, 8000], [20, 20, 20, 20, 10, 1])[0]
        special = {size - 1, *luck.sample(range(size), luck.choice([0, size // 10, size]))}
        cells = [luck.choice(words if row in special else PLAIN) for row in range(size)]
        if luck.random() < 0.3:
            lines = [json.dumps({"id": row, "output": cell}, ensure_ascii=False) for row, cell in enumerate(cells)]
        else:
            lines = ["id,input,output", *(f"q{row},{luck.choice(PLAIN)},{cell}" for row, cell in enumerate(cells))]
        text = "\n".join(lines) + luck.choice(["\n", ""])
        yield text, (mark + text.replace("\n", luck.choice(["\n", "\r\n"]))).encode(codec)
