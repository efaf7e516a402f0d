# Copy to .github/workflows/, and replace OWNER/vecrun@REF with where you keep vecrun.
name: Conformance
on: [push, pull_request]
permissions:
  contents: read

jobs:
  vectors:
    runs-on: ubuntu-latest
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
          args: --junit junit.xml --html report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: conformance
          path: |
            junit.xml
            report.html
