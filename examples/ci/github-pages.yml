# Copy to .github/workflows/, and replace OWNER/vecrun@REF with where you keep vecrun.
# In the repository's settings, under Pages, choose GitHub Actions as the source.
name: Conformance results
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  pages: read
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
      - id: pages
        uses: actions/configure-pages@v5
      # Only "not found" starts a new history. After any other failure, the earlier site stays.
      - name: Fetch the history from the published site
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
        run: |
          mkdir -p site
          # The query keeps a cache from answering with the history of an earlier deployment.
          address="${SITE%/}/history.jsonl?$(date +%s)"
          status=$(curl -sSL --retry 3 -o site/history.jsonl -w '%{http_code}' "$address")
          case "$status" in
            200) ;;
            404) rm -f site/history.jsonl ;;
            *) echo "The history cannot be fetched: HTTP $status" >&2; exit 1 ;;
          esac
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
