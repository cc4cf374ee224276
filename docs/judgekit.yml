# Copy to .github/workflows/. It needs no key and no database.
name: judges
on:
  pull_request:
  schedule:
    - cron: "0 6 * * 1" # a certificate also lapses with no commit
permissions:
  contents: read
jobs:
  judges:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install "git+$JUDGEKIT"
        env:
          JUDGEKIT: ${{ vars.JUDGEKIT }} # judgekit's git URL, ending in @COMMIT
      - shell: bash # which has pipefail, so the check's failure is the step's
        run: judgekit check certificates/luna.json --markdown --junit junit.xml | tee -a "$GITHUB_STEP_SUMMARY"
