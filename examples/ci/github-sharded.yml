# Copy to .github/workflows/, and replace OWNER/vecrun@REF with where you keep vecrun.
# Make `merge` the required check: only it sees the whole run.
name: Conformance
on: [push, pull_request]
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4 # the suites' sources
        with:
          path: ~/.cache/vecrun
          key: vecrun-${{ hashFiles('vecrun.toml', 'pyproject.toml') }}
      # Build or install your implementation here.
      - uses: OWNER/vecrun@REF # vecrun run --strict --allow-gaps
        with:
          args: --shard ${{ matrix.shard }}/${{ strategy.job-total }} --json shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          overwrite: true

  merge:
    needs: shard
    if: always() # a skipped job would satisfy a required check
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - uses: OWNER/vecrun@REF # vecrun merge --strict --allow-gaps
        with:
          merge: shard-*.json
          args: --junit junit.xml --html report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: conformance
          overwrite: true
          path: |
            junit.xml
            report.html
