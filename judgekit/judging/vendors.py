"""The providers that a judge's `model` can name: where each one is, and where its key is. No model is listed."""

from typing import Literal, NamedTuple


class Vendor(NamedTuple):
    """What the part of `model` before the colon stands for."""

    title: str
    protocol: Literal["openai", "anthropic"]
    server: str
    """Its address, unless `base_url` or `address_variable` gives another. Empty if each account has its own."""
    keys: tuple[str, ...]
    """The environment variables that may hold its key, the usual one first."""
    priced_as: str = ""
    """Its id in genai-prices."""
    address_variable: str = ""
    hosts: str = ""
    """A regular expression for its other hosts, which are sent its key too."""
    needs_key: bool = True
    length_field: str = "max_completion_tokens"
    """Some servers ignore this field without an error, and take only `max_tokens`."""
    has_batches: bool = False


VENDORS = {
    "openai": Vendor(
        "OpenAI",
        "openai",
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        "openai",
        "OPENAI_BASE_URL",
        has_batches=True,
    ),
    "anthropic": Vendor(
        "Anthropic",
        "anthropic",
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        "anthropic",
        "ANTHROPIC_BASE_URL",
        has_batches=True,
    ),
    "azure": Vendor(
        "Azure OpenAI",
        "openai",
        "",
        ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        "azure",
        "AZURE_OPENAI_ENDPOINT",
        hosts=r".+\.(openai\.azure|cognitiveservices\.azure|services\.ai\.azure|api\.cognitive\.microsoft)\.(com|us)",
        needs_key=False,
    ),
    "bedrock": Vendor(
        "Amazon Bedrock",
        "anthropic",
        "",
        ("AWS_BEARER_TOKEN_BEDROCK",),
        "aws",
        "ANTHROPIC_BEDROCK_BASE_URL",
        hosts=r"(.+\.)?bedrock-runtime(-fips)?\.[a-z]{2}(-gov)?-[a-z]+-\d\.(vpce\.)?amazonaws\.com",
        needs_key=False,
    ),
    "vertex": Vendor(
        "Vertex AI",
        "anthropic",
        "",
        (),
        "google",
        "ANTHROPIC_VERTEX_BASE_URL",
        hosts=r"([a-z0-9-]+-)?aiplatform(\.[a-z]+\.rep)?\.googleapis\.com",
        needs_key=False,
    ),
    "gemini": Vendor(
        "Gemini",
        "openai",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "google",
    ),
    "openrouter": Vendor(
        "OpenRouter",
        "openai",
        "https://openrouter.ai/api/v1",
        ("OPENROUTER_API_KEY",),
        "openrouter",
        length_field="max_tokens",
    ),
    "deepseek": Vendor(
        "DeepSeek", "openai", "https://api.deepseek.com", ("DEEPSEEK_API_KEY",), "deepseek", length_field="max_tokens"
    ),
    "groq": Vendor("Groq", "openai", "https://api.groq.com/openai/v1", ("GROQ_API_KEY",), "groq"),
    "ollama": Vendor(
        "Ollama", "openai", "http://127.0.0.1:11434/v1", ("OLLAMA_API_KEY",), needs_key=False, length_field="max_tokens"
    ),
    "vllm": Vendor("vLLM", "openai", "http://127.0.0.1:8000/v1", ("VLLM_API_KEY",), needs_key=False),
}
