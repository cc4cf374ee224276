"""Each provider through its real SDK client, against a server on loopback. No real credentials are looked for."""

import json

import pytest
import yaml
from azure.core.credentials import AccessToken

import judgekit
from judgekit import CouldNotFinish
from judgekit.judging.costs import prices_of
from judgekit.judging.messages import Fault
from judgekit.judging.providers.keys import find_key
from judgekit.judging.vendors import VENDORS
from tests.docs.pages import PAGES
from tests.judging.sending import send, spec_of
from tests.loopback import Http
from tests.workshop import KEY, fair, sums

OWN, SESSION = "own-key-0123456789", "aws-session-0123456789"
SHORT_NAMES = ["gemini", "openrouter", "deepseek", "groq", "ollama", "vllm"]
CLOUD = {"azure": {}, "bedrock": {"region": "eu-west-1"}, "vertex": {"project": "team", "region": "europe-west1"}}


class SignedIn:
    """Stands in for Google's credentials, and for Azure's."""

    token, expired = "google-token", False

    def refresh(self, _):
        pass

    def get_token(self, *scopes, **_):
        assert scopes == ("https://cognitiveservices.azure.com/.default",)
        return AccessToken("entra-token", 2**40)


@pytest.fixture(autouse=True)
def static_credentials(server, monkeypatch, tmp_path):
    server.answer = fair
    for name in [*(key for vendor in VENDORS.values() for key in vendor.keys), "CLOUD_ML_REGION"]:
        if not name.startswith(("OPENAI", "ANTHROPIC")):
            monkeypatch.delenv(name, raising=False)
    aws = {"ACCESS_KEY_ID": "AKIDEXAMPLE", "SECRET_ACCESS_KEY": "fake", "SESSION_TOKEN": SESSION}
    aws |= {"EC2_METADATA_DISABLED": "true", "CONFIG_FILE": tmp_path / "no", "SHARED_CREDENTIALS_FILE": tmp_path / "no"}
    for name, value in aws.items():
        monkeypatch.setenv(f"AWS_{name}", str(value))
    monkeypatch.setattr("google.auth.default", lambda **_: (SignedIn(), "other"))
    monkeypatch.setattr("judgekit.judging.providers.clouds.DefaultAzureCredential", SignedIn)


def cloud(server, provider, **settings):
    return server.judge(provider, **CLOUD[provider] | settings)


@pytest.mark.parametrize("provider", SHORT_NAMES)
def test_a_short_name_sends_its_own_key_and_only_fields_that_its_server_reads(server, monkeypatch, provider):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", OWN)
    monkeypatch.setitem(VENDORS, provider, VENDORS[provider]._replace(server=f"{server.url}/v1"))
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/elsewhere")
    assert send({"model": f"{provider}:gpt-6-luna:8b"}).fault is None
    (call,) = server.calls
    length = "max_tokens" if provider in ("ollama", "deepseek", "openrouter") else "max_completion_tokens"
    assert call.body.keys() == {"model", "messages", "response_format", length}
    assert (call.body["model"], call.headers["Authorization"]) == ("gpt-6-luna:8b", f"Bearer {OWN}")


@pytest.mark.parametrize("provider", SHORT_NAMES)
def test_a_short_name_never_takes_openais_key(provider):
    model = spec_of({"model": f"{provider}:m"}).model
    if provider in ("ollama", "vllm"):
        assert not find_key(model, None).secret
    else:
        with pytest.raises(CouldNotFinish, match=f"set {provider.upper()}_API_KEY"):
            find_key(model, None)


def test_the_docs_give_each_providers_key_and_address_and_judges_that_build():
    page = PAGES["providers.md"]
    for name, vendor in VENDORS.items():
        [row] = [line for line in page.splitlines() if line.startswith(f"| `{name}` |")]
        assert all(part in row for part in [*vendor.keys[:1], vendor.address_variable or vendor.server])
    judges = yaml.safe_load(page.split("```yaml")[1].split("```")[0])["judges"]
    assert all(spec_of(judge).model for judge in judges.values())


def test_each_provider_has_its_own_prices():
    def priced(model):
        return prices_of(spec_of({"model": model}).model, None) is not None

    assert all(
        map(priced, ["azure:gpt-6-luna", "bedrock:global.anthropic.claude-haiku-5-5", "vertex:claude-haiku-5-5"])
    )
    assert priced("openrouter:openai/gpt-6-luna") and not priced("ollama:gpt-6-luna")


@pytest.mark.parametrize(
    ("variable", "header", "value"),
    [
        ("AZURE_OPENAI_API_KEY", "api-key", OWN),
        ("AZURE_OPENAI_AD_TOKEN", "Authorization", f"Bearer {OWN}"),
        ("UNRELATED", "Authorization", "Bearer entra-token"),
    ],
)
def test_azure_takes_a_key_a_token_or_a_sign_in(server, monkeypatch, variable, header, value):
    monkeypatch.setenv(variable, OWN)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", f"{server.url}/")
    assert send({"model": "azure:grader"}).fault is None
    (call,) = server.calls
    assert (call.path, call.body["model"]) == ("/openai/v1/chat/completions?api-version=v1", "grader")
    assert call.headers[header] == value and KEY not in str(call.headers)


def test_azure_takes_the_address_that_its_portal_shows(server):
    path = "/openai/deployments/grader/chat/completions?api-version=2025-01-01-preview"
    assert send({"model": "azure:grader", "base_url": server.url + path}).fault is None
    assert server.calls[0].path == path


def test_bedrock_signs_its_requests_or_sends_its_key(server, monkeypatch):
    judge = cloud(server, "bedrock", model="bedrock:eu.anthropic.claude-haiku-5-5-v1:0")
    assert send(judge).fault is None
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", OWN)
    assert send(judge).fault is None
    signed, keyed = server.calls
    assert signed.path == "/model/eu.anthropic.claude-haiku-5-5-v1:0/invoke"
    assert "anthropic_version" in signed.body and "model" not in signed.body
    assert signed.headers["Authorization"].startswith("AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/")
    assert "/eu-west-1/bedrock/" in signed.headers["Authorization"]
    assert keyed.headers["Authorization"] == f"Bearer {OWN}"


def test_vertex_signs_in_and_names_the_project_and_region(server):
    assert send(cloud(server, "vertex")).fault is None
    (call,) = server.calls
    assert (
        call.path == "/v1/projects/team/locations/europe-west1/publishers/anthropic/models/claude-haiku-5-5:rawPredict"
    )
    assert call.headers["Authorization"] == "Bearer google-token" and "anthropic_version" in call.body


@pytest.mark.parametrize(
    ("provider", "host", "trusted"),
    [
        ("azure", "team.openai.azure.com", True),
        ("azure", "team.openai.azure.com.invalid", False),
        ("bedrock", "bedrock-runtime.eu-west-1.amazonaws.com", True),
        ("bedrock", "bedrock-runtime.s3.amazonaws.com", False),
        ("vertex", "europe-west1-aiplatform.googleapis.com", True),
        ("vertex", "gateway.invalid", False),
    ],
)
def test_a_clouds_credentials_go_only_to_its_own_hosts(provider, host, trusted):
    assert find_key(spec_of({"model": f"{provider}:m", "base_url": f"https://{host}"}).model, None).trusted is trusted


@pytest.mark.parametrize("provider", CLOUD)
def test_a_server_that_is_not_trusted_gets_no_credentials(server, monkeypatch, provider):
    monkeypatch.setattr("judgekit.judging.providers.keys.LOOPBACK", ())
    for name in ("AZURE_OPENAI_AD_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.setenv(name, OWN)
    send(cloud(server, provider))
    headers = server.calls[0].headers
    assert (headers.get("api-key") or headers["Authorization"]).removeprefix("Bearer ") == "none"
    assert not any(secret in str(headers) for secret in (OWN, KEY, SESSION))


def google(status, name, message):
    return Http(status, [{"error": {"code": status, "message": message, "status": name}}])


@pytest.mark.parametrize(
    ("provider", "said", "outcome"),
    [
        ("azure", Http(401, {"error": {"code": "401", "message": "Access denied"}}), "az login"),
        ("azure", Http(404, {"error": {"code": "DeploymentNotFound", "message": "No deployment"}}), "No such model"),
        ("azure", Http(400, {"error": {"code": "content_filter", "param": "prompt", "message": "No"}}), Fault.JUDGE),
        ("azure", Http(429, {"error": {"code": "429", "message": "Rate limit"}}, {"retry-after-ms": "1"}), None),
        ("bedrock", Http(403, {"message": f"The signature differs. x-amz-security-token:{SESSION}"}), "AWS cred"),
        ("bedrock", Http(400, {"message": "The provided model identifier is invalid."}), "No such model"),
        ("bedrock", Http(400, {"message": "Input is too long for requested model."}), Fault.JUDGE),
        ("bedrock", Http(429, {"message": "Too many tokens, please wait before trying again."}), None),
        ("bedrock", Http(424, {"message": "The system encountered an unexpected error during processing."}), None),
        ("bedrock", Http(400, {"message": "output_config.format: Extra inputs are not permitted"}), None),
        ("vertex", google(403, "PERMISSION_DENIED", "Permission denied on resource"), "gcloud auth"),
        ("vertex", google(404, "NOT_FOUND", "Publisher Model was not found"), "No such model"),
        ("vertex", google(429, "RESOURCE_EXHAUSTED", "Quota exceeded for online_prediction_requests"), None),
    ],
)
def test_a_clouds_failure_stops_the_run_counts_against_the_judge_or_passes(server, provider, said, outcome):
    server.answer = lambda call: fair(call) if server.calls[1:] else said
    if outcome not in (None, Fault.JUDGE):
        with pytest.raises(CouldNotFinish, match=outcome) as raised:
            send(cloud(server, provider))
        assert SESSION not in str(raised.value)
    else:
        assert send(cloud(server, provider)).fault is outcome


@pytest.mark.parametrize("provider", CLOUD)
def test_a_failed_sign_in_stops_the_run_before_any_request(server, monkeypatch, provider):
    def fail(*_, **__):
        raise RuntimeError("no credentials")

    for target in ("google.auth.default", "boto3.Session.get_credentials"):
        monkeypatch.setattr(target, fail)
    monkeypatch.setattr(SignedIn, "get_token", fail)
    with pytest.raises(CouldNotFinish, match=r"Signing in to .* failed .*no credentials"):
        send(cloud(server, provider))
    assert not server.calls


@pytest.mark.parametrize(
    ("judge", "advice"),
    [
        ({"model": "azure:m"}, "AZURE_OPENAI_ENDPOINT"),
        ({"model": "bedrock:m"}, "region"),
        ({"model": "vertex:m"}, "project"),
    ],
)
def test_a_cloud_that_cannot_be_found_says_what_to_set(server, judge, advice):
    local = {} if judge["model"] == "azure:m" else {"base_url": server.url}
    with pytest.raises(CouldNotFinish, match=advice):
        send(judge | local)


def test_a_judge_on_a_cloud_is_certified_and_loaded_with_no_credentials_on_file(shop, server):
    shop.study()
    shop.judges(j=cloud(server, "bedrock"))
    assert shop.result()["status"] == "certified"
    certificate = (shop.folder / "certificates/j.json").read_text()
    assert SESSION not in certificate and json.loads(certificate)["judge"]["model"]["provider"] == "bedrock"
    assert judgekit.load("certificates/j.json").grade(sums(2)[1])["correct"].passed
    assert "no batches to Amazon Bedrock" in shop("run", "--batch").err
