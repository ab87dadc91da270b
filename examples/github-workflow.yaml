# Copy this to .github/workflows/mmtau.yaml. It expects mmtau in your requirements.txt, and your settings in experiment.yaml.
name: mmtau
on: pull_request
jobs:
  mmtau:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11", cache: pip}
      - uses: actions/cache@v4  # the speech models, and speech that was made before
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/mmtau
          key: mmtau-${{ github.run_id }}
          restore-keys: mmtau-
      - run: pip install -r requirements.txt
      - run: mmtau run experiment.yaml --require 'pass1>=0.7' --require 'ias>=1' --out run --junit junit.xml --markdown summary.md
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: always()
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: mmtau
          path: |
            run
            junit.xml
