"""OpenAI's models on Azure, and Anthropic's on Bedrock and Vertex, through the SDKs' own clients for them.

With no key, each signs in as the cloud's own tools do. Those credentials go only to a trusted server.
"""

import asyncio
import json
import os
from importlib.util import find_spec
from typing import Any, ClassVar

lazy import httpx2
lazy from azure.identity import DefaultAzureCredential, get_bearer_token_provider

from judgekit.core.errors import CouldNotFinish, described
from judgekit.judging.providers.anthropic import Anthropic
from judgekit.judging.providers.openai import OpenAI
from judgekit.judging.providers.service import NO_KEY, Service
from judgekit.judging.settings import RunSettings

_AZURE_SCOPE = "https://cognitiveservices.azure.com/.default"


class _Cloud(Service):
    library: ClassVar[str]
    """The module that signs in."""
    how_to_sign_in: ClassVar[str]

    @property
    def _signs_in(self) -> bool:
        return self._key.trusted and not self._key.secret

    @property
    def _key_remedy(self) -> str:
        return self.how_to_sign_in if self._signs_in else super()._key_remedy

    def _check_library(self) -> None:
        """Raise `CouldNotFinish` if signing in takes a library that is not installed."""
        top = self.library.partition(".")[0]
        if self._signs_in and not (find_spec(top) and find_spec(self.library)):
            install = f"pip install 'judgekit-calibration[{self._model.provider}]'"
            key = f" Or set {self._key.variable}." if self._key.variable else ""
            raise CouldNotFinish(f"Signing in to {self._model.vendor.title} takes a library.", f"Run: {install}{key}")

    async def _post(self, body: bytes) -> httpx2.Response:
        try:
            return await self._send(body)
        except self._sdk.APIError, httpx2.TransportError:
            raise
        except Exception as error:  # each cloud's library has errors of its own, and the SDKs raise RuntimeError
            cause = f"Signing in to {self._model.vendor.title} failed ({described(error)})."
            raise CouldNotFinish(cause, self.how_to_sign_in) from None

    async def _send(self, body: bytes) -> httpx2.Response:
        """Post the body as data, which the client needs in order to move the model into the address."""
        response: httpx2.Response = await self.client.post(self.path, cast_to=httpx2.Response, body=json.loads(body))
        return response


class Azure(_Cloud, OpenAI):
    """The model's name is that of a deployment. Without `api_version`, it is asked through Azure's v1 API."""

    library = "azure.identity"
    how_to_sign_in = "Set AZURE_OPENAI_API_KEY, or sign in with: az login"

    def _open(self, running: RunSettings, **shared: Any) -> Any:
        model, key = self._model, self._key
        if not (endpoint := model.base_url or os.environ.get(model.vendor.address_variable)):
            remedy = "Set base_url, or AZURE_OPENAI_ENDPOINT, to https://RESOURCE.openai.azure.com"
            raise CouldNotFinish(f"There is no address for {model.name}.", remedy)
        self._check_library()
        if self._signs_in:
            token = get_bearer_token_provider(DefaultAzureCredential(), _AZURE_SCOPE)
            shared["azure_ad_token_provider"] = lambda: asyncio.to_thread(token)
        else:
            shared["azure_ad_token" if key.variable.endswith("AD_TOKEN") else "api_key"] = key.secret or NO_KEY
        endpoint = endpoint.rstrip("/").removesuffix("/v1").removesuffix("/openai")
        if model.api_version:
            shared |= {"azure_endpoint": endpoint, "azure_deployment": model.name}
        else:
            shared["base_url"] = f"{endpoint}/openai/v1"
        return self._sdk.AsyncAzureOpenAI(api_version=model.api_version or "v1", **shared)

    async def _send(self, body: bytes) -> httpx2.Response:
        return await OpenAI._post(self, body)


class Bedrock(_Cloud, Anthropic):
    library = "botocore"
    how_to_sign_in = "Check your AWS credentials and that they may invoke this model, or set AWS_BEARER_TOKEN_BEDROCK."

    def _open(self, running: RunSettings, **shared: Any) -> Any:
        self._check_library()
        key = None if self._signs_in else self._key.secret or NO_KEY
        try:
            return self._sdk.AsyncAnthropicBedrock(
                api_key=key, aws_region=running.region, base_url=self._model.base_url, **shared
            )
        except Exception as error:  # ValueError, or botocore's for a profile that does not exist
            cause = f"There is no region for {self._model.name} ({described(error)})."
            raise CouldNotFinish(cause, "Set region in the judge, or AWS_REGION.") from None


class Vertex(_Cloud, Anthropic):
    library = "google.auth"
    how_to_sign_in = "Sign in with: gcloud auth application-default login"

    def _open(self, running: RunSettings, **shared: Any) -> Any:
        self._check_library()
        if not (project := running.project or os.environ.get("ANTHROPIC_VERTEX_PROJECT_ID")):
            remedy = "Set project in the judge, or ANTHROPIC_VERTEX_PROJECT_ID."
            raise CouldNotFinish(f"There is no Google Cloud project for {self._model.name}.", remedy)
        return self._sdk.AsyncAnthropicVertex(
            region=running.region or os.environ.get("CLOUD_ML_REGION") or "global",
            project_id=project,
            access_token=None if self._signs_in else self._key.secret or NO_KEY,
            base_url=self._model.base_url,
            **shared,
        )
