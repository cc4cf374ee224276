from dataclasses import replace

import pytest

import judgekit
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.probabilities import NoProbabilities, tokens_of
from judgekit.store.database import open_store
from judgekit.store.study import stored_samples
from tests.judging.sending import send
from tests.loopback import Http, weighed
from tests.workshop import BETTER, CORRECT, TONE, sums

ITEM = {"input": "2+2?", "output": "4"}


def own(shop, server, said, **settings):
    server.answer = lambda _: said
    return shop.uncertified(**server.judge(prompt=shop.write("p.txt", "{item}"), probabilities=True, **settings))


@pytest.mark.parametrize(
    ("tokens", "rule", "passing"),
    [
        ([{"Yes": 0.5, "No": 0.2, " yes": 0.1, "The": 0.2}, "."], {}, 0.75),
        (["<think>Yes", "</think>\n", {"No": 0.9, "Yes": 0.1}], {}, 0.1),
        ([{"Correct": 0.6, "In": 0.4}], {}, 0.6),
        ([{"Yes": 0.6, "In": 0.4}], {}, 1),
        (['{"why": "', {"pass": 0.5, "fail": 0.5}, ' é", "score":', {" true": 0.8, " false": 0.2}, "}"], {}, 0.8),
        (['```json\n{"correct":', {' "f': 0.3, ' "pa': 0.1, ' "unk': 0.6}, {"ail": 0.9, "oo": 0.1}, '"}```'], {}, 0.25),
        (
            ["Sums.\nGRADE:", {" I": 0.7, " C": 0.3}],
            {"pattern": r"GRADE: (\w)", "values": {"C": "pass", "I": "fail"}},
            0.3,
        ),
    ],
)
def test_one_reply_gives_the_probability_of_each_level(shop, server, tokens, rule, passing):
    verdict = own(shop, server, weighed(*tokens), reply=rule).grade(ITEM)["correct"]
    assert verdict.probabilities == pytest.approx({"fail": 1 - passing, "pass": passing}, abs=1e-3)
    assert verdict.graded_score == pytest.approx(passing, abs=1e-3)
    assert verdict.doubt == pytest.approx(1 - verdict.probabilities[verdict.value])


def test_our_own_prompt_gives_them_for_each_dimension_and_they_are_stored(shop, server):
    shop.rubric(CORRECT, TONE)
    server.answer = lambda _: weighed(
        *['{"correct": {"evidence": "', 'It says \\"value\\": 1. ' * 9, '", "value": "', {"pass": 0.9, "fail": 0.1}],
        *['"}, "tone": {"evidence": "", "value": "', {"4": 0.5, "5": 0.25, "3": 0.25}, '"}}'],
    )
    shop.judges(j=server.judge(probabilities=True), plain=server.judge())
    shop.add("items", sums(1))
    shop.ok("run", "j")
    config = ProjectConfig.at(shop.folder)
    with open_store(config.database) as store:
        [(_, [drawn])] = stored_samples(store, config.judge("j"))
    assert drawn.samples[0]["correct"].probabilities == pytest.approx((0.1, 0.9), abs=1e-3)
    assert drawn.samples[0]["tone"].probabilities == pytest.approx((0, 0, 0.25, 0.5, 0.25), abs=1e-3)
    assert config.judge("j").spec.fingerprint != config.judge("plain").spec.fingerprint


def test_levels_that_begin_alike_are_told_apart_by_the_next_token(shop, server):
    shop.rubric({"name": "kind", "kind": "nominal", "question": "Which?", "levels": ["very good", "very bad", "so-so"]})
    said = weighed({"very": 0.8, "so": 0.2}, {" good": 0.75, " bad": 0.25})
    chances = own(shop, server, said).grade(ITEM)["kind"].probabilities
    assert chances == pytest.approx({"very good": 0.6, "very bad": 0.2, "so-so": 0.2}, abs=1e-3)


def test_a_pairs_probabilities_name_its_own_outputs_in_both_orders(shop, server):
    shop.rubric(BETTER)
    judge = own(shop, server, None)
    server.answer = lambda call: weighed(
        "Output", {" A": 0.9, " B": 0.1} if call.section("Output A") == "4" else {" B": 0.7, " A": 0.3}
    )
    verdict = judge.grade({"input": "2+2?", "output_a": "4", "output_b": "5"})["better"]
    assert verdict.probabilities == pytest.approx({"a": 0.8, "b": 0.2, "tie": 0}, abs=1e-3)


def test_a_reply_of_one_token_is_read_unless_it_could_begin_another_level(shop, server):
    shop.rubric(TONE | {"levels": list(range(1, 11))})
    for token, value in [("2", 2), ("1", None)]:
        said = replace(weighed({token: 0.5, "3": 0.5}), ending="length")
        assert own(shop, server, said, max_tokens=1).grade(ITEM)["tone"].value == value


def test_tokens_are_placed_even_if_the_server_lists_others_or_leaves_some_out():
    listed = [{"token": token, "logprob": -1} for token in ["hm", "Bien ", " ", "Yes", "<|end|>"]]
    assert tokens_of("Bien 好 Yes", listed)[-1][:2] == (7, 10)


@pytest.mark.parametrize(
    ("provider", "said", "requests"),
    [
        ("openai", {"correct": "pass"}, 1),
        ("openai", Http(403, {"error": {"message": "You are not allowed to request logprobs from this model"}}), 1),
        ("anthropic", None, 0),
    ],
)
def test_a_server_that_gives_none_is_a_typed_error(server, provider, said, requests):
    server.answer = lambda _: said
    with pytest.raises(NoProbabilities, match=r"no token probabilities.*Remove probabilities"):
        send(server.judge(provider, probabilities=True))
    assert len(server.calls) == requests


def test_a_score_has_no_levels_to_weigh(shop, server):
    shop.rubric({"name": "good", "kind": "score", "question": "How good?"})
    with pytest.raises(judgekit.InputError, match="a score has none"):
        own(shop, server, "1")
