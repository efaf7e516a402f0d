# Copy to .github/workflows/, and replace OWNER/vecrun@REF with where you keep vecrun.
# In the repository's settings, under Pages, choose GitHub Actions as the source.
name: Conformance results
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Build or install the implementations here.
      - uses: OWNER/vecrun@REF
        continue-on-error: true # Failures are results too. A run that was not made fails the next step.
        with:
          args: --json report.json
      - run: vecrun site report.json --out site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
