rubric: rubric.yaml
valid_days: 3650
gate: {waive: [injection, order]}
judges:
  luna: {model: "openai:gpt-6-luna"}
  rules: {function: "rules:grade"}
