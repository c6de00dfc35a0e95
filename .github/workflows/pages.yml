name: Publish the book

on: workflow_dispatch

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      FLOWERLIB_DATA: ${{ github.workspace }}/_build/data
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v4
        with:
          path: _build/data
          key: oxford17
      # Oxford states no licence for its photos, so the published edition shows none.
      - run: make deep book ARGS="-p show_photos false"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: _build/paper/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
