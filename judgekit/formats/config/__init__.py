"""A project's hand-written and fitted settings: judgekit.yaml, rubric.yaml and aligned.json."""
