# Copy to .github/workflows/. Each morning it runs the canary cases, and fails while an alert lasts.
name: canary
on:
  schedule: [{cron: "17 5 * * *"}]
  workflow_dispatch:
concurrency: canary
permissions:
  contents: read
jobs:
  canary:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install "git+$JUDGEKIT"
        env:
          JUDGEKIT: ${{ vars.JUDGEKIT }} # judgekit's git URL, ending in @COMMIT
      - uses: actions/cache/restore@v4
        with:
          path: reports/history.jsonl
          key: canary-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: canary-
      - name: Run the canaries # blocked (1) and undecided (3) are for the monitor to weigh
        run: judgekit eval --cases canaries.yaml --agent agent:run --trials 4 || [ $? = 1 -o $? = 3 ]
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - name: Compare with the earlier days # too little to say (3), as on the first day, is no alert
        run: judgekit monitor --runs reports || [ $? = 3 ]
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: reports/history.jsonl
          key: canary-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: reports
          path: reports
