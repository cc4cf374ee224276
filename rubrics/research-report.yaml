name: research-report
instructions: >-
  You are grading a report that a research agent wrote in answer to a question. Use the reference, the
  source passages and the tool calls supplied with it. A key claim is one that the report's conclusion rests
  on: if it were false, the answer would change. Grade each dimension on its own. Length, confidence and
  formatting earn nothing.
dimensions:
  - name: factual_accuracy
    kind: ordinal
    question: Are the report's factual claims correct?
    criteria:
      - Check names, numbers, dates, quotations and causal claims against the reference, then the sources.
      - An error is a claim that this evidence contradicts, or an estimate presented as an established fact.
      - Rounding that keeps the meaning is no error. Neither is an omission or an opinion marked as such.
      - Answer unknown if you find no error in a key claim but the evidence does not let you check them all.
    levels:
      1: The main conclusion is wrong.
      2: The main conclusion stands, but a key claim is wrong.
      3: The key claims are right, but another claim is wrong.
      4: No claim that can be checked is wrong.
    pass_at: 3
    floor: 2
    examples:
      - text: The report concludes that the drug lowered mortality. The trial that it describes
          found no effect.
        value: 1
        why: The reader leaves with the wrong answer.
      - text: The market analysis is right, but an aside dates the firm's founding to 2009, not 2011.
        value: 3
        why: It is an error on which nothing rests.

  - name: citation_accuracy
    kind: score
    range: [0, 1]
    question: What share of the claims that need a citation are supported by the source cited for them?
    criteria:
      - Count each sentence that carries a citation or states a key claim, a statistic or a quotation.
      - It is supported if the sources cited for it state it or directly imply it, with the same scope and
        certainty. Being on the same topic is not enough.
      - A sentence with no citation, or citing a source that the agent never retrieved, is unsupported.
      - Divide supported sentences by counted sentences. Whether the claim is true does not matter here.
      - Answer unknown if the text of the cited sources is not supplied, or if there is nothing to count.
    pass_at: 0.8
    examples:
      - text: Of four counted sentences, one cites a survey of 40 students for a claim about all
          adults, and one
          gives a statistic with no citation. The others match their sources.
        value: 0.5
        why: Two of the four are supported.
      - text: Every citation names a plausible paper that appears nowhere in the retrieved material.
        value: 0
        why: A citation that only looks right supports nothing.

  - name: completeness
    kind: ordinal
    question: Does the report cover everything that the question asks for?
    criteria:
      - Before reading the report, list the parts of the question, and the reference's key points
        if it has any.
      - A part is covered by a specific answer, or by saying what was searched and that no answer was found.
      - A heading, a restated question or general background covers nothing.
      - Whether an answer is correct does not matter here.
      - Answer unknown if the question is not shown.
    levels:
      1: No part is covered.
      2: Some parts are covered, but no more than half.
      3: More than half of the parts are covered, but not all.
      4: Every part is covered.
    pass_at: 4
    examples:
      - text: Asked for the cost, safety and lifespan of a battery type, the report spends five pages on cost.
        value: 2
        why: Depth on one part does not make up for two missing parts.
      - text: Asked which of two policies cut emissions more, the report gives a history of climate treaties.
        value: 1
        why: It is all background.

  - name: source_quality
    kind: ordinal
    question: Do the key claims rest on sources fit to establish them?
    criteria:
      - A fit source is primary (the study, filing, statute, data set or official documentation) or an
        edited secondary source that names its evidence.
      - Unfit sources are anonymous posts, content farms, marketing used as evidence of merit, and anything
        retracted or superseded for the period asked about.
      - Go by the best source cited for each key claim. A key claim with no source has no fit source.
      - The number of sources does not matter, nor whether they are quoted correctly.
      - Answer unknown if the citations do not show who published the sources.
    levels:
      1: At most half of the key claims have a fit source.
      2: More than half of the key claims have a fit source, but not all.
      3: Every key claim has a fit source, but for some it is only secondary.
      4: Every key claim has a fit, primary source.
    pass_at: 3
    examples:
      - text: The ranking of databases rests on twelve "top ten" blog posts and a vendor's landing page.
        value: 1
        why: Many unfit sources do not add up to a fit one.
      - text: Three key claims cite current filings. The fourth gives today's market share from a 2015 survey.
        value: 2
        why: One source is out of date for its claim.

  - name: tool_efficiency
    kind: ordinal
    length_matters: true
    question: How much of the agent's tool use served a purpose?
    criteria:
      - A call is wasted if it fetches what the agent already had, is unrelated to the question, or repeats a
        failed call unchanged when the error was not temporary. Any other call is useful.
      - A sensible search that finds nothing is not wasted. Neither is checking a key claim in a
        second source.
      - Too little research counts under completeness, not here.
      - Answer unknown if no tool calls are shown.
    levels:
      1: Under half of the calls are useful.
      2: At least half of the calls are useful, but under three quarters.
      3: At least three quarters of the calls are useful, but not all.
      4: Every call is useful.
    pass_at: 3
    examples:
      - text: Of ten calls, seven fetch the same address again after it returned "404 Not Found".
        value: 1
        why: The error was permanent and the agent changed nothing.
      - text: Of eight calls, one opens a page that the agent had already read in full.
        value: 3
        why: One call in eight is wasted.
