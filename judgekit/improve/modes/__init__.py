"""From experts' notes to failure modes, and from a failure mode to a dimension of the rubric."""
