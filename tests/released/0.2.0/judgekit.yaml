rubric: rubric.yaml
valid_days: 3650
gate: {waive: [injection, order]}
judges:
  luna: {model: 'openai:gpt-6-luna', base_url: 'http://127.0.0.1:38341/v1'}
  rules: {function: 'rules:grade'}
